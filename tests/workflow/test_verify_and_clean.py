"""`selrate verify` names each output that cannot be trusted; `selrate clean` spares the user's."""

import json
import re
import shutil
from pathlib import Path

from throwaway import QUICK, TINY, Folder

RATES, FIGURE = "results/rates/small.csv", "figures/figure.pdf"
PLOTTED = "figures/figure.csv"


def faults(folder, *arguments):
    lines = folder.selrate("verify", *arguments, status=1).splitlines()
    return dict(line.split(": ") for line in lines[:-1])


def test_the_record_covers_every_output(quick):
    folder = Folder(quick)
    record = json.loads((folder / "results/provenance.json").read_bytes())
    recorded = {path: entry["sha256"] for path, entry in record["outputs"].items()}
    assert folder.results().items() < recorded.items()
    assert record["invocation"]["configfiles"] == ["config/quick.yaml"]
    assert "current for config/quick.yaml" in folder.selrate("verify")


def test_one_changed_byte_and_a_missing_file_are_named(built):
    content = bytearray((built / FIGURE).read_bytes())
    content[len(content) // 2] ^= 1
    (built / FIGURE).write_bytes(content)
    (built / RATES).unlink()
    assert faults(built) == {FIGURE: "edited", RATES: "missing"}


def test_an_edit_to_code_outdates_what_depends_on_it(built):
    built.with_sources().edit("src/selrate/render/figures/curves.py", "\ndef ", "\nADDED = 1\ndef ")
    records = ("results/report.html", "results/provenance.json")
    assert faults(built) == dict.fromkeys((FIGURE, PLOTTED, *records), "out of date")


def test_results_can_be_verified_without_the_working_files_or_writing(built):
    for folder in ("results/.work", ".snakemake"):
        shutil.rmtree(built / folder)
    before = set(built.path.rglob("*"))
    built.selrate("verify", *TINY, *TINY)
    assert set(built.path.rglob("*")) == before


def test_a_renamed_overlay_is_recorded_anew(built):
    (built / "config/tiny.yaml").rename(built / "mine.yaml")
    built.run("--configfile", "mine.yaml")
    assert "current for mine.yaml" in built.selrate("verify")


def test_quick_exhibits_never_pass_for_the_default_ones(quick, tmp_path):
    folder, table = Folder(quick).copy(tmp_path), "results/tables/joo/table1.csv"
    expected = folder.results()
    found = faults(folder, "--configfile", "config/config.yaml")
    assert found[table] == found["figures/chaurasia/figure1.pdf"] == "out of date"

    folder.run(table)
    assert folder.results()[table] != expected[table]
    assert faults(folder)[table] == "rebuilt since the record was written"

    folder.run(table, *QUICK)
    assert folder.results() == expected


def test_outputs_that_the_config_no_longer_makes_are_named(built):
    built.run(*TINY, "--config", "exhibits={figure: null}")
    assert faults(built) == dict.fromkeys((FIGURE, PLOTTED), "left from another config")


def test_bytes_that_the_workflow_did_not_write_are_kept_through_clean(empty):
    def kept():
        files = filter(Path.is_file, empty.path.glob("results/kept/**/*"))
        return {(path.name, path.read_text()) for path in files}

    for name in (FIGURE, "results/report.html"):
        (empty / name).parent.mkdir()
        (empty / name).write_text("mine")
    # Snakemake's hooks play no part in it.
    printed = empty.run(*TINY, "--no-hooks")
    assert (empty / re.search(f"{FIGURE} .* moved to (.*)", printed)[1]).read_text() == "mine"
    (empty / RATES).write_text("edited")
    empty.run(*TINY)
    (empty / FIGURE).write_text("retouched")
    empty.run(*TINY, "--delete-all-output")
    empty.selrate("clean")
    assert kept() == {
        ("figure.pdf", "mine"),
        ("report.html", "mine"),
        ("small.csv", "edited"),
        ("figure.pdf", "retouched"),
    }


def test_clean_removes_only_what_the_workflow_made(built):
    mine = {"figures/mine.pdf", "results/rates/notes.txt", "results/README.md", RATES}
    for name in mine:
        (built / name).write_text("mine")
    assert f"{RATES}: edited, so kept" in built.selrate("clean")
    left = [*built.path.glob("results/**/*"), *built.path.glob("figures/**/*")]
    assert {str(path.relative_to(built.path)) for path in left} == mine | {
        "results/rates",
        "results/.work",
        "results/.work/lock",
    }
