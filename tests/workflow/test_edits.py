"""After any edit, one plain run gives what a clean build gives, and redoes no more than it must."""

import os
import random
import shutil
import time

import pandas as pd
from throwaway import QUICK, ROOT, TINY, Folder

RATES, TABLE, FIGURE = "results/rates/small.csv", "results/tables/table.tex", "figures/figure.pdf"

# The file, its old and new text, an output that must change, and whether data are drawn again.
EDITS = [
    ("config/tiny.yaml", "1.5\n    intercept: 0.75", "0.75\n    intercept: 1.5", RATES, True),
    ("config/tiny.yaml", "dpi: 50", "dpi: 50, width: 4", FIGURE, False),
    ("src/selrate/studies/criteria.py", '"log(n) / 2"', '"log(n) / 3"', RATES, True),
    ("src/selrate/support/tables.py", "False, line", "False, quoting=1, line", RATES, False),
    # A constant that is compiled into the search of another file.
    ("src/selrate/search/masks.py", "TIE = 1e-7", "TIE = 1e+1", RATES, True),
    ("scripts/render_table.py", '.write_text(latex', '.write_text("%\\n" + latex', TABLE, False),
    ("workflow/templates/table.tex.j2", r"\toprule", r"\toprule[1pt]", TABLE, False),
]  # fmt: skip


def test_a_seeded_sequence_of_edits(built, tmp_path):
    folder = built.with_sources()
    targets = ("figures", "tables")
    # The first edit fills the kernel cache and the bytecode, for the others to go stale in.
    for step, edit in enumerate([EDITS[0], *random.Random(0).sample(EDITS[1:], len(EDITS) - 1)]):
        name, old, new, output, simulates = edit
        before, was = folder.results(), (folder / name).stat()
        folder.edit(name, old, new)
        os.utime(folder / name, ns=(was.st_atime_ns, was.st_mtime_ns))
        if step % 2:
            shutil.rmtree(folder / ".snakemake")
        rules = folder.rebuilt(*targets, *TINY)
        assert folder.results()[output] != before[output], name
        assert ("generate" in rules) == simulates, name

    clean = Folder(tmp_path / "clean")
    shutil.copytree(folder.path, clean.path, ignore=shutil.ignore_patterns("__pycache__"))
    for made in ("results", "figures", ".snakemake"):
        shutil.rmtree(clean / made)
    clean.run(*targets, *TINY)
    assert clean.results().items() < folder.results().items()


def test_an_edited_published_value_reruns_the_audit_alone(quick, tmp_path):
    folder, audit = Folder(quick).copy(tmp_path), "results/audit/audit.csv"
    expected, published = folder.results(), "config/published/joo_table1.csv"
    folder.edit(published, "0.999", "0.499")
    assert folder.rebuilt(audit, *QUICK) == {"audit"}
    assert folder.results()[audit] != expected[audit]

    folder.edit(published, "0.499", "0.999")
    shutil.rmtree(folder / ".snakemake")
    folder.run(audit, *QUICK)
    assert folder.results() == expected


def test_a_second_run_does_nothing_even_without_snakemakes_records(quick, tmp_path):
    folder = Folder(quick).copy(tmp_path)
    shutil.rmtree(folder / ".snakemake")
    assert "Nothing to be done" in folder.run(*QUICK)


def test_a_change_of_style_redraws_and_no_more(built):
    rules = built.rebuilt(*TINY, "--config", "style={formats: [svg], greyscale: true}")
    assert rules == {"render_figure", "report", "provenance", "all"}
    assert {path.name for path in (built / "figures").iterdir()} == {"figure.csv", "figure.svg"}
    assert "config/tiny.yaml and --config" in built.selrate("verify")


def test_more_replicates_keep_finished_shards_and_equal_a_clean_build(built, empty):
    (first,) = built.path.glob("results/.work/shards/*/*/*.npy")
    made = first.stat().st_mtime_ns
    for folder in (built, empty):
        folder.run(RATES, "results/fits/fitted.csv", *TINY, "--config", "replicates=200")
    assert sorted(path.name for path in first.parent.iterdir()) == ["0-100.npy", "100-200.npy"]
    assert first.stat().st_mtime_ns == made
    assert empty.results().items() <= built.results().items()


def test_an_added_criterion_changes_no_other_number(built):
    before = pd.read_csv(built / RATES)
    built.run(RATES, *TINY, "--config", "studies={small: {criteria: [hq, aic, bic]}}")
    after = pd.read_csv(built / RATES)
    assert set(after.criterion) == {"hq", "aic", "bic"}
    assert after[after.criterion != "hq"].reset_index(drop=True).equals(before)


def test_files_dated_in_the_future_are_rebuilt_and_can_be_built_on(built):
    expected, tomorrow = built.results(), time.time() + 86400
    (built / TABLE).write_text("edited")
    for path in built.path.glob("results/**/*.*"):
        os.utime(path, (tomorrow, tomorrow))
    built.run("tables", *TINY)
    assert built.results() == expected


def test_an_edit_during_a_job_fails_that_job_even_if_it_is_undone(built):
    folder, expected = built.with_sources(), built.results()
    (folder / TABLE).unlink()
    edit = ("workflow/templates/table.tex.j2", r"\toprule", r"\toprule[1pt]")
    with folder.paused("render_table", "tables", *TINY) as (run, job):
        folder.edit(*edit)
        folder.edit(edit[0], edit[2], edit[1])
        job.resume()
        assert "was edited during the run" in run.communicate()[0]
    folder.run("tables", *TINY)
    assert folder.results() == expected


def test_a_snakefile_refuses_the_library_of_another_folder(empty):
    printed = empty.with_sources().run("--snakefile=Snakefile", status=2, PYTHONPATH=f"{ROOT}/src")
    assert "edits here would have no effect" in printed


def test_a_new_version_of_a_library_outdates_the_jobs_that_use_it(built, tmp_path):
    (newer := tmp_path / "newer/matplotlib-99.dist-info").mkdir(parents=True)
    (newer / "METADATA").write_text("Name: matplotlib\nVersion: 99\n")
    printed = built.selrate("verify", status=1, PYTHONPATH=f"{ROOT}/src:{newer.parent}")
    assert f"{FIGURE}: out of date" in printed
    assert RATES not in printed


def test_comments_and_docstrings_rerun_nothing(built):
    folder = built.with_sources()
    folder.run(*TINY)  # its templates are now its own
    for name in ("src/selrate/studies/study.py", "scripts/estimate.py", "scripts/render_table.py"):
        folder.edit(name, '"""', '# A comment.\n\n"""Reworded. ')
    assert "Nothing to be done" in folder.run(*TINY)

    folder.edit("scripts/merge.py", "with current_job", "ADDED = 1\nwith current_job")
    assert folder.reasons(*TINY)["merge"] == "Changed: scripts/merge.py"


def test_a_dry_run_says_what_changed(built):
    shutil.rmtree(built / ".snakemake")
    (built / TABLE).write_text("mine")
    reasons = built.reasons(*TINY, "--config", "style={dpi: 60}")
    assert reasons["render_figure"] == "Changed: style.dpi"
    assert reasons["render_table"] == f"{TABLE} is edited"
    assert (built / TABLE).read_text() == "mine"
    reasons = built.reasons(*TINY, "--config", "studies={small: {sigma: 2}}")
    assert reasons["merge"] == "Changed: study.sigma"


def test_the_audits_own_settings_and_a_caption_rerun_no_simulation(quick, tmp_path):
    changes = ("audit={false_alarm: 0.05}", "exhibits={joo/table1: {caption: New}}")
    reasons = Folder(quick).copy(tmp_path).reasons(*QUICK, "--config", *changes)
    assert set(reasons) == {"audit", "numbers", "compare_table", "report", "provenance", "all"}
