"""The workflow runs from a wheel, anywhere, and gives the same bytes."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import tomllib
import venv
import warnings
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from throwaway import QUICK, ROOT, TINY, Folder, can_unshare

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


@pytest.fixture
def passed_on(monkeypatch):
    """What `selrate run` gives to Snakemake."""

    def words(arguments, **variables):
        commands = []
        monkeypatch.setattr("snakemake.cli.main", lambda: commands.append(sys.argv[1:]))
        # `run` sets these two for the rest of its process.
        monkeypatch.setattr("sys.argv", [])
        monkeypatch.setattr("gc.set_threshold", lambda _: None)
        CliRunner().invoke(main, f"run {arguments}", env=variables, catch_exceptions=False)
        return commands[0]

    return words


def test_one_core_in_a_hostile_place_gives_the_same_bytes(wheel_python, german, quick, tmp_path):
    # No network; and root loses its power to write to read-only files.
    offline = ["unshare", "--user", "--net"] * can_unshare("--user", "--net")
    if not offline:
        warnings.warn("no user namespaces, so this ran with the network", stacklevel=1)
    (path := tmp_path / AWKWARD).mkdir()
    folder, selrate = Folder(path), (*offline, wheel_python, "-m", "selrate")
    variables = german | {"PYTHONPATH": ""}

    # One study compiles its kernels here. The others share those of the checkout.
    cold = variables | {"SELRATE_CACHE": str(folder / "kernels")}
    folder.call(*selrate, "run", "results/rates/joo_two.csv", *QUICK, "--cores", "1", **cold)
    assert list(folder.path.glob("kernels/*.lock"))
    folder.call(*selrate, "run", *QUICK, "--cores", "1", **variables)
    assert folder.results() == Folder(quick).results()

    folder.call(*selrate, "init", **variables)
    assert "current for config/quick.yaml" in folder.call(*selrate, "verify", **variables)
    with (folder / "config/quick.yaml").open("a") as overlay:
        overlay.write("seed: 1\n")
    assert "out of date" in folder.call(*selrate, "verify", status=1, **variables)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_the_commit_of_a_checkout_that_another_user_owns_is_recorded(built):
    folder, git = built.with_sources(), ("git", "-c", "user.name=A", "-c", "user.email=a@localhost")
    for words in ("init", "add Snakefile", "commit --message First"):
        folder.call(*git, *words.split())
    commit = folder.call("git", "rev-parse", "HEAD").strip()
    folder.call("chown", "-R", "12345", ".")
    folder.run(*TINY, "--forcerun", "provenance", GIT_CONFIG_GLOBAL=os.devnull)
    assert json.loads((folder / "results/provenance.json").read_bytes())["commit"] == commit


@pytest.mark.slow
def test_a_folder_of_the_first_release_is_out_of_date_and_rebuilds(tmp_path):
    """The archive is what `selrate init` and this run left at 7d84cf4, without logs and records."""
    arguments = ("--configfile", "config/quick.yaml", "few.yaml", "--config", "seed=3")
    shutil.unpack_archive(ROOT / "tests/data/first_release.tar.xz", tmp_path, filter="data")
    folder, kinds = Folder(tmp_path), ("rates/*", "tables/joo/*", "tables/chaurasia/*")
    paths = [path for kind in kinds for path in tmp_path.glob(f"results/{kind}.csv")]
    released = {path: pd.read_csv(path) for path in paths}
    assert len(released) == 19

    lines = folder.selrate("verify", status=1).splitlines()[:-1]
    assert "results/rates/joo_two.csv: out of date" in lines
    assert not [line for line in lines if not line.endswith(("out of date", "missing"))]
    folder.run(*arguments)
    folder.selrate("verify")
    assert not (folder / "results/kept").exists()
    for path, table in released.items():
        pd.testing.assert_frame_equal(pd.read_csv(path)[table.columns], table, obj=path.name)


def test_init_overwrites_nothing(empty):
    (empty / "config/quick.yaml").write_text("mine")
    assert "already exists" in empty.selrate("init", status=2)
    assert (empty / "config/quick.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "profile", "all_cores"),
    [
        ("papers", None, True),
        ("papers", "none", True),
        ("papers", "site", False),
        ("-j 3", None, False),
        ("--executor slurm", None, False),
        ("--profile=x", None, False),
    ],
)
def test_only_a_plain_local_run_takes_all_cores(passed_on, arguments, profile, all_cores):
    assert ("--cores=all" in passed_on(arguments, SNAKEMAKE_PROFILE=profile)) == all_cores


def test_a_double_dash_ends_a_list_of_files(passed_on):
    assert passed_on("--configfile config/quick.yaml -- papers")[-2:] == ["--", "papers"]


def test_the_lock_pins_every_dependency_and_names_no_registry():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = dict(re.fullmatch(r"([\w.-]+)==([\w.]+)(?: ; .*)?", line).groups() for line in lines)
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            name = canonicalize_name(wanted.name)
            assert name == "selrate" or pins[name] in wanted.specifier


def test_lint_asks_only_for_an_environment_on_each_rule(empty):
    advice = set(re.findall(r"^ +\* (.*)", empty.run("--lint", status=1), re.MULTILINE))
    assert advice == {"Specify a conda environment or container for each rule.:"}
