"""The manual's snippets run, and its links lead somewhere.

A page's blocks run in order, in a folder of their own. `console` and `text` blocks are only shown.
"""

import os
import re
import sys
from pathlib import Path

import pytest
import yaml
from throwaway import ROOT, Folder

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELL = "import subprocess; subprocess.run(['bash', '-ec', {!r}], check=True)"
CONFIG = """
import pathlib, selrate
pathlib.Path("snippet.yaml").write_text({!r}, encoding="utf-8")
for _study in selrate.load_config("snippet.yaml").studies.values():
    assert selrate.evaluate(_study.changed(replicates=5)).rates.failed.sum() == 0
"""


def program(page):
    """One Python program that does what the page's reader would."""
    steps = []
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            steps.append(code)
        elif language == "sh":
            steps.append(SHELL.format(code))
        elif language == "yaml" and code.startswith("papers: false"):
            steps.append(CONFIG.format(code))
    return "\n".join(steps)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(program, PAGES)), ids=name)
def test_the_snippets_run(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = Folder(tmp_path).call(sys.executable, "-c", program(page), PATH=path)
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    # Text that starts as `selrate rate` prints is what the command above it printed.
    for language, text in blocks:
        assert not (language == "text" and text.startswith("rate   ")) or text in printed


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
