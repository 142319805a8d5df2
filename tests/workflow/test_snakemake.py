"""To someone who knows Snakemake, the workflow behaves like any other."""

import itertools
import re
import sys

from throwaway import ROOT, TINY

LOCAL = """
rule head:
    input:
        "results/rates/small.csv",
    output:
        "results/rates/head.csv",
    params:
        lines=config["custom"]["lines"],
    shell:
        "head -n {params.lines} {input} > {output}"


rule unrelated:
    output:
        "figures/sizes.pdf",
    run:
        Path(output[0]).write_text(f"{config['studies']['small']['n']} {config['title']}")
"""


def test_a_users_own_rules(built):
    (built / "local.smk").write_text(LOCAL)
    for lines in (2, 3):
        assert built.rebuilt("head", *TINY, "--config", f"custom={{lines: {lines}}}") == {"head"}
        assert len((built / "results/rates/head.csv").read_text().splitlines()) == lines
    built.run("figures/sizes.pdf", *TINY, "--config", "custom={lines: 1}", "title=1.10")
    assert (built / "figures/sizes.pdf").read_text() == "[20, 40, 80, 160] 1.10"


def test_bare_snakemake_builds_what_is_missing_and_prints_only_progress(built):
    (built / "results/fits/fitted.csv").unlink()
    snakemake = (sys.executable, "-m", "snakemake", "--cores", "1", "-s", ROOT / "Snakefile")
    assert built.call(*snakemake, *TINY).partition("Building DAG of jobs...\n")[2].splitlines() == [
        "[1/4] fit/fitted",
        "[2/4] report",
        "[3/4] provenance",
        "[4/4] all",
        "Done. The results are in results/ and figures/. Start with results/report.html.",
    ]


def test_touch_is_refused(built):
    expected = built.results()
    assert "--touch cannot" in built.run(*TINY, "--touch", "--config", "seed=1", status=2)
    assert built.results() == expected


def test_jobs_that_start_by_themselves_write_the_same_bytes(built, tmp_path):
    """As on a cluster. Here the server cannot start, since a socket's path is too long."""
    expected = built.results()
    (long := tmp_path / ("x" * 120)).mkdir()
    assert "generate" in built.rebuilt("figures", *TINY, "--forceall", TMPDIR=str(long))
    assert built.results() == expected


def test_each_folder_of_exhibits_is_a_target_and_each_papers_is_in_papers(built):
    table = "{kind: table, source: small, rows: n, columns: criterion}"
    settings = f"exhibits={{smith/one: {table}, other/two: {table}}}", "publications={smith: {}}"
    for target, made in (("smith", "smith/one"), ("papers", "smith/one"), ("other", "other/two")):
        printed = built.run(target, "--dry-run", *TINY, "--config", *settings)
        assert re.findall(r"wildcards: name=(.*)", printed) == [made]


def closure(edges):
    while fresh := {(a, d) for a, b in edges for c, d in edges if b == c} - edges:
        edges = edges | fresh
    return edges


def test_the_rule_graph_is_the_architecture_pages(empty):
    """The page may leave out an arrow that other arrows imply."""
    dot = empty.run("--rulegraph")
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    drawn = {(rules[a], rules[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot) if a != b}
    page = (ROOT / "docs/reference/architecture.md").read_text(encoding="utf-8")
    shown = {
        edge
        for line in re.search(r"flowchart LR\n(.*?)```", page, re.DOTALL)[1].splitlines()
        for before, after in itertools.pairwise(line.split("-->"))
        for edge in itertools.product(re.findall(r"\w+", before), re.findall(r"\w+", after))
    }
    assert shown <= drawn <= closure(shown)
