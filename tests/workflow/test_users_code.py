"""A user's code runs as a script would, ends with its run, and is tracked with all it imports."""

import json
import os
import signal
import time

import psutil
import pytest
from throwaway import SELRATE, wait_for_end

from selrate.pipeline import imports

CONFIG = """
papers: false
replicates: 3
studies:
  own:
    {beta: 1, p: 2, n: 20, methods: [{name: mine, python: "mine.py:pick", files: cutoff.txt}]}
"""
OWN = ("--configfile", "study/own.yaml")
RATES = "results/rates/own.csv"

TRACKED = """
import atexit, os, tempfile
from pathlib import Path
import joblib

diary = open("diary.txt", "a")
atexit.register(Path("ended").touch)

def pick(x, y, rng):
    import chooser, helper
    workers = joblib.Parallel(2)(joblib.delayed(os.getpid)() for _ in range(2))
    print(tempfile.gettempdir(), *workers, file=diary)
    return [chooser.FIRST, helper.SECOND]
"""
HANGING = """
import multiprocessing, os, time

def pick(x, y, rng):
    pool = multiprocessing.get_context("fork").Pool(1)
    os.symlink(f"{os.getpid()} {pool.apply(os.getpid)}", "processes")
    time.sleep(600)
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def install(site, name, version, code="", requires=""):
    metadata = f"Name: {name}\nVersion: {version}\n" + f"Requires-Dist: {requires}" * bool(requires)
    info = f"{name}.dist-info"
    files = {f"{info}/METADATA": metadata, f"{info}/top_level.txt": name, f"{name}.py": code}
    write(site, files)


@pytest.fixture
def own(empty):
    write(empty / "study", {"own.yaml": CONFIG, "cutoff.txt": "1"})
    return empty


def test_it_has_an_interpreter_of_its_own_and_its_imports_and_files_are_tracked(own, tmp_path):
    write(own / "study", {"mine.py": TRACKED, "helper.py": "SECOND = False"})
    install(site := tmp_path / "site-packages", "chooser", "1.0", "FIRST = True")
    (scratch := tmp_path / "scratch").mkdir()
    variables = {"PYTHONPATH": f"{own.source}:{site}"}
    own.run(*OWN, "--default-resources", f"tmpdir='{scratch}'", **variables)
    folders, *workers = zip(
        *map(str.split, (own / "diary.txt").read_text().splitlines()), strict=True
    )
    assert folders == (str(scratch),) * 3
    assert (own / "ended").exists()
    for worker in filter(psutil.pid_exists, map(int, workers[0])):
        wait_for_end(psutil.Process(worker))

    record = json.loads((own / "results/provenance.json").read_bytes())
    assert record["packages"]["chooser"] == "1.0"
    assert list(record["files"]) == ["study/cutoff.txt", "study/helper.py", "study/mine.py"]
    own.selrate("verify", **variables)

    before = (own / RATES).read_text()
    install(site, "chooser", "2.0", "FIRST = False")
    assert f"{RATES}: out of date" in own.selrate("verify", status=1, **variables)
    write(own / "study", {"helper.py": "SECOND = True ", "cutoff.txt": "2"})
    printed = own.run(RATES, *OWN, "--printshellcmds", **variables)
    assert "Changed: chooser, cutoff.txt, helper.py" in printed
    assert (own / RATES).read_text() != before


def test_a_module_that_the_source_does_not_lead_to_must_be_listed(own):
    method = "import sys\nsys.path.append('lib')\nfrom far import pick\n"
    write(own, {"study/mine.py": method, "lib/far.py": "pick = lambda *_: [True, False]"})
    assert "lib/far.py by a computed name or after changing" in own.run(RATES, *OWN, status=1)
    own.edit("study/own.yaml", "cutoff.txt", "lib/far.py")
    own.run(RATES, *OWN)


@pytest.mark.parametrize(
    ("stop", "message"),
    [
        (lambda run, job: os.killpg(run, signal.SIGINT), "Stopped."),
        (lambda run, job: os.kill(run, signal.SIGTERM), "Stopped."),
        (lambda run, job: os.kill(run, signal.SIGKILL), ""),
        (lambda run, job: os.kill(job, signal.SIGKILL), "the job was killed"),
    ],
    ids=["Ctrl-C", "SIGTERM", "the run is killed", "the job is killed"],
)
def test_a_job_and_its_workers_end_at_once(own, stop, message):
    write(own / "study", {"mine.py": HANGING})
    with own.start(*SELRATE, "run", RATES, *OWN) as run:
        while not (own / "processes").is_symlink():
            assert run.poll() is None, run.communicate()[0]
            time.sleep(0.05)
        ids = (own / "processes").readlink().name.split()
        job, worker = (psutil.Process(int(number)) for number in ids)
        stop(run.pid, job.pid)
        printed, _ = run.communicate(timeout=120)
    wait_for_end(job)
    wait_for_end(worker)
    assert run.returncode != 0
    assert message in printed
    assert "Traceback" not in printed


def test_imports_are_followed_through_modules_packages_and_requirements(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(site := tmp_path / "site-packages")
    monkeypatch.setattr(imports, "_packages_by_module", imports.metadata.packages_distributions)
    install(site, "upper", "1", requires="lower>=1")
    install(site, "lower", "2", requires="extra; extra == 'all'")
    install(site, "extra", "3")
    files = {
        "mine.py": "import os, first\ntry: import absent\nexcept ImportError: pass",
        "first.py": "from tools.deep import x",
        "tools/__init__.py": "import first",
        "tools/deep.py": "from . import other\nimport upper",
        "tools/other.py": "",
        "unused.py": "import extra",
    }
    write(tmp_path, files)
    found = imports.imports_of(tmp_path / "mine.py")
    assert set(map(str, found.files)) == files.keys() - {"mine.py", "unused.py"}
    assert (found.packages, found.unfound) == ({"upper": "1", "lower": "2"}, {"absent"})


def test_a_package_that_is_reinstalled_from_a_folder_changes_its_version(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    install(tmp_path, "ours", "0.1")
    versions = []
    for digest in ("a", "b", "a"):
        record = {"RECORD": f"ours.py,sha256={digest},0", "direct_url.json": "{}"}
        write(tmp_path / "ours.dist-info", record)
        versions.append(imports.version_of.__wrapped__("ours"))
    assert versions[0] == versions[2] != versions[1]
