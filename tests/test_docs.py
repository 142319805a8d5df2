"""The manual's snippets run, and its links lead somewhere.

A page's blocks run in order, in a folder of their own, and then the workflow builds its configs.
`console` and `text` blocks are only shown.
"""

import ast
import json
import os
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from throwaway import ROOT, Folder

from selrate.support import limits

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELL = "import subprocess; subprocess.run(['bash', '-ec', {!r}], check=True)"


def program(page):
    """One Python program that does what the page's reader would."""
    steps = []
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            steps.append(code)
        elif language == "sh":
            steps.append(SHELL.format(code))
    return "\n".join(steps)


def configs(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [code for kind, code in blocks if kind == "yaml" and code.startswith("papers: false")]


def build(texts, folder):
    """One run of the workflow for all of a page's configs, at a few replicates."""
    studies = [name for text in texts for name in yaml.safe_load(text)["studies"]]
    assert len(set(studies)) == len(studies)
    small = {"studies": {name: {"replicates": 5} for name in studies}, "style": {"formats": "png"}}
    files = {f"snippet{i}.yaml": text for i, text in enumerate([*texts, json.dumps(small)])}
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")
    folder.run("--configfile", *files)
    report = (folder / "results/report.html").read_text(encoding="utf-8")
    for study in studies:
        assert f'id="study-{study}"' in report
        assert not pd.read_csv(folder / f"results/rates/{study}.csv").failed.any()


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if program(page) or configs(page)], ids=name
)
def test_the_snippets_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = Folder(tmp_path).call(sys.executable, "-c", program(page), PATH=path)
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    # Text that starts as `selrate rate` prints is what the command above it printed.
    for language, text in blocks:
        assert not (language == "text" and text.startswith("rate   ")) or text in printed
    if configs(page):
        build(configs(page), Folder(tmp_path))


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere_and_yaml_parses(page):
    text = page.read_text(encoding="utf-8")
    for language, code in BLOCK.findall(text):
        assert language != "yaml" or yaml.safe_load(code)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [name(page) for page in PAGES[1:] if f"({name(page)})" not in readme] == []


def test_the_page_of_limits_quotes_the_sources_table():
    page = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+) \| ([\d,]+?)([⁰¹²³⁴⁵⁶⁷⁸⁹]*) \|$", page, re.MULTILINE)
    digits = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
    quoted = {
        f"{what}.": float(int(base.replace(",", "")) ** int(power.translate(digits) or 1))
        for what, base, power in rows
    }
    body = ast.parse(Path(limits.__file__).read_bytes()).body[1:]
    pairs = zip(body[::2], body[1::2], strict=True)
    assert quoted == {why.value.value: getattr(limits, one.targets[0].id) for one, why in pairs}
