"""The workflow runs from a wheel, anywhere, and gives the same bytes."""

import os
import re
import site
import subprocess
import sys
import tomllib
import venv
import warnings
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from throwaway import QUICK, ROOT, Folder, can_unshare

from selrate.cli import main

AWKWARD = 'Jürgen\'s café {x} $HOME "1"'


@pytest.fixture
def wheel_python(tmp_path):
    """A read-only environment with the wheel in it. It borrows the other libraries from ours."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    venv.create(home := tmp_path / f"venv {AWKWARD}", symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    for number, folder in enumerate(site.getsitepackages()):
        # Through a link, since the locale decides how a .pth file is decoded.
        (packages / f"borrowed{number}").symlink_to(folder)
        (packages / f"borrowed{number}.pth").write_text(f"borrowed{number}")
    subprocess.run([sys.executable, "-m", "compileall", "-q", packages / "selrate"], check=True)
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    yield home / "bin/python"
    subprocess.run(["chmod", "-R", "u+w", home], check=True)


@pytest.fixture
def german(tmp_path):
    """Decimal commas, and a default encoding that is not UTF-8."""
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("needs the locales package")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    return {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}


def test_one_core_in_a_hostile_place_gives_the_same_bytes(wheel_python, german, quick, tmp_path):
    # No network; and root loses its power to write to read-only files.
    offline = ["unshare", "--user", "--net"] * can_unshare("--user", "--net")
    if not offline:
        warnings.warn("no user namespaces, so this ran with the network", stacklevel=1)
    (path := tmp_path / AWKWARD).mkdir()
    folder, selrate = Folder(path), (*offline, wheel_python, "-m", "selrate")
    variables = german | {"PYTHONPATH": "", "SELRATE_CACHE": str(tmp_path / "kernels")}

    folder.call(*selrate, "run", *QUICK, "--cores", "1", **variables)
    assert folder.results() == Folder(quick).results()

    folder.call(*selrate, "init", **variables)
    assert "current for config/quick.yaml" in folder.call(*selrate, "verify", **variables)
    with (folder / "config/quick.yaml").open("a") as overlay:
        overlay.write("seed: 1\n")
    assert "out of date" in folder.call(*selrate, "verify", status=1, **variables)


def test_init_overwrites_nothing(empty):
    (empty / "config/quick.yaml").write_text("mine")
    assert "already exists" in empty.selrate("init", status=2)
    assert (empty / "config/quick.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "all_cores"),
    [("papers", True), ("-j 3", False), ("--executor slurm", False), ("--profile=x", False)],
)
def test_only_a_plain_local_run_takes_all_cores(monkeypatch, arguments, all_cores):
    commands = []
    monkeypatch.setattr(os, "execv", lambda _, command: commands.append(command))
    CliRunner().invoke(main, f"run {arguments}")
    assert ("--cores=all" in commands[0]) == all_cores


def test_the_lock_pins_every_dependency_and_names_no_registry():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = dict(re.fullmatch(r"([\w.-]+)==([\w.]+)(?: ; .*)?", line).groups() for line in lines)
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            assert pins[canonicalize_name(wanted.name)] in wanted.specifier


def test_lint_asks_only_for_an_environment_on_each_rule(empty):
    advice = set(re.findall(r"^ +\* (.*)", empty.run("--lint", status=1), re.MULTILINE))
    assert advice == {"Specify a conda environment or container for each rule.:"}


def test_kernels_that_have_no_cache_folder_are_cached_nowhere_else(empty):
    """numba would fall back on a folder where an edited callee goes unnoticed."""
    folder, rate = empty.with_sources(), ("rate", "--n", "30", "--p", "4", "--beta", "1", "--json")
    uncached = folder.selrate(*rate, SELRATE_CACHE=str(folder / "Snakefile/not-a-folder"))
    assert not list(folder.path.rglob("*.nbi"))
    assert uncached.partition("{")[2] == folder.selrate(*rate).partition("{")[2] != ""
