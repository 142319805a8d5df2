"""Runs the workflow and the command line as a user would, in a folder that a test may ruin."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from psutil import NoSuchProcess, Process

ROOT = Path(__file__).resolve().parents[1]
QUICK = ("--configfile", "config/quick.yaml")
TINY = ("--configfile", "config/tiny.yaml")
SELRATE = (sys.executable, "-P", "-m", "selrate")


@dataclass(frozen=True)
class Folder:
    """`folder / "results/x.csv"` is a path in it."""

    path: Path

    @classmethod
    def new(cls, path: Path) -> "Folder":
        """A folder with a copy of config/, the tiny overlay in it, and nothing built."""
        shutil.copytree(ROOT / "config", path / "config")
        shutil.copy(ROOT / "tests/data/tiny.yaml", path / "config")
        return cls(path)

    def copy(self, path: Path) -> "Folder":
        shutil.copytree(self.path, path, dirs_exist_ok=True)
        return Folder(path)

    def with_sources(self) -> "Folder":
        """Make it a checkout, whose code can be edited. Its kernels are compiled anew."""
        shutil.copy2(ROOT / "Snakefile", self.path)
        for name in ("src", "scripts", "workflow", "profiles"):
            shutil.copytree(ROOT / name, self / name, ignore=shutil.ignore_patterns("__pycache__"))
        return self

    def __truediv__(self, name: str | Path) -> Path:
        return self.path / name

    def edit(self, name: str, old: str, new: str) -> None:
        """Replace the first `old` in a file."""
        text = (self / name).read_text(encoding="utf-8")
        assert old in text, f"{name} has no {old!r}"
        (self / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    def start(self, *command: str | Path, **variables: str) -> subprocess.Popen:
        """Start a command here, in a process group of its own. Its stdout includes its stderr."""
        source = self / "src" if (self / "src").is_dir() else ROOT / "src"
        environment = os.environ | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}
        return subprocess.Popen(
            command,
            cwd=self.path,
            env=environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )

    def call(self, *command: str | Path, status: int = 0, **variables: str) -> str:
        """All that a command prints. It must exit with `status`."""
        with self.start(*command, **variables) as process:
            printed, _ = process.communicate()
        assert process.returncode == status, printed[-4000:]
        return printed

    def selrate(self, *arguments: str, status: int = 0, **variables: str) -> str:
        return self.call(*SELRATE, *arguments, status=status, **variables)

    def run(self, *arguments: str, status: int = 0, **variables: str) -> str:
        """`selrate run`. Targets go first: `folder.run("papers", *QUICK)`."""
        return self.selrate("run", *arguments, status=status, **variables)

    def rebuilt(self, *arguments: str, **variables: str) -> set[str]:
        """Run the workflow, and name the rules that had work to do."""
        printed = self.run(*arguments, **variables)
        return set(re.findall(r"^\[\d+/\d+\] (\w+)", printed, re.MULTILINE))

    def results(self) -> dict[str, str]:
        """The SHA-256 of each output that must not depend on the build's history."""
        paths = sorted([*self.path.glob("figures/**/*.*"), *self.path.glob("results/[!.]*/**/*.*")])
        return {
            str(path.relative_to(self.path)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in paths
            if path.suffix != ".ipynb"
        }

    @contextmanager
    def paused(self, script: str, *arguments: str) -> Iterator[tuple[subprocess.Popen, Process]]:
        """A run, and its first job of this script, which is suspended as it starts."""
        with self.start(*SELRATE, "run", *arguments) as run:
            try:
                while not (job := _descendant(run.pid, script)):
                    assert run.poll() is None, f"{script} never ran: {run.communicate()[0]}"
                    time.sleep(0.01)
                job.suspend()
                yield run, job
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(run.pid, signal.SIGKILL)


def _descendant(pid: int, script: str) -> Process | None:
    with suppress(NoSuchProcess):
        for child in Process(pid).children(recursive=True):
            if any(word.endswith(f"/{script}") for word in child.cmdline()):
                return child
    return None


def can_unshare(*options: str) -> bool:
    """Some systems allow no user namespaces."""
    probe = ["unshare", *options, "true"]
    return bool(shutil.which("unshare")) and subprocess.run(probe, check=False).returncode == 0
