"""Runs the workflow and the command line as a user would, in a folder that a test may ruin."""

import atexit
import functools
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from psutil import STATUS_STOPPED, STATUS_ZOMBIE, NoSuchProcess, Process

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
        """Make it a checkout, whose code can be edited."""
        shutil.copy2(ROOT / "Snakefile", self.path)
        half_written = shutil.ignore_patterns("*.pyc.*")  # by another worker
        for name in ("src", "scripts", "workflow", "profiles"):
            shutil.copytree(ROOT / name, self / name, ignore=half_written)
        return self

    @property
    def source(self) -> Path:
        return self / "src" if (self / "src").is_dir() else ROOT / "src"

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {"PYTHONPATH": str(self.source), "PYTHONDONTWRITEBYTECODE": ""}

    def __truediv__(self, name: str | Path) -> Path:
        return self.path / name

    def edit(self, name: str, old: str, new: str) -> None:
        """Replace the first `old` in a file."""
        text = (self / name).read_text(encoding="utf-8")
        assert old in text, f"{name} has no {old!r}"
        (self / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    def start(self, *command: str | Path, **variables: str) -> subprocess.Popen:
        """Start a command here, in a process group of its own. Its stdout includes its stderr."""
        return subprocess.Popen(
            command,
            cwd=self.path,
            env=self.environment | variables,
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
        """As `call`, but forked from warm.py unless variables must be set before Python starts."""
        if variables.keys() - {"PYTHONPATH"} or sys.platform != "linux":
            return self.call(*SELRATE, *arguments, status=status, **variables)
        with tempfile.NamedTemporaryFile("r", encoding="utf-8", errors="replace") as log:
            command = [arguments, str(self.path), self.environment | variables, log.name]
            print(json.dumps(command), file=_warm().stdin, flush=True)
            returned = int(_warm().stdout.readline())
            printed = log.read()
        assert returned == status, printed[-4000:]
        return printed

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
            if path.suffix != ".ipynb" and not path.is_relative_to(self / "results/kept")
        }

    def reasons(self, *arguments: str) -> dict[str, str]:
        """Why a dry run says that each rule would run."""
        printed = self.run("--dry-run", *arguments)
        return dict(re.findall(r"^rule (\w+):.*?reason: (.*?)$", printed, re.MULTILINE | re.DOTALL))

    @contextmanager
    def paused(
        self, rule: str, *arguments: str, **variables: str
    ) -> Iterator[tuple[subprocess.Popen, Process]]:
        """A run, and its first job of this rule, which is suspended as it starts."""
        (marker := self / "paused").unlink(missing_ok=True)
        path = os.pathsep.join(map(str, [self.source, ROOT / "tests/pause"]))
        variables |= {"PAUSE_RULE": rule, "PAUSE_FILE": str(marker), "PYTHONPATH": path}
        with self.start(*SELRATE, "run", *arguments, **variables) as run:
            try:
                while not marker.is_symlink():
                    assert run.poll() is None, f"{rule} never ran: {run.communicate()[0]}"
                    time.sleep(0.01)
                job = Process(int(marker.readlink().name))
                while job.status() != STATUS_STOPPED:
                    time.sleep(0.01)
                yield run, job
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(run.pid, signal.SIGKILL)


@functools.cache
def _warm() -> subprocess.Popen:
    process = subprocess.Popen(
        [sys.executable, "-P", ROOT / "tests/warm.py"],
        env=os.environ | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(process.communicate)
    return process


def wait_for_end(process: Process) -> None:
    """In a container, an orphan may never be reaped."""
    deadline = time.monotonic() + 120
    with suppress(NoSuchProcess):
        while process.status() != STATUS_ZOMBIE:
            assert time.monotonic() < deadline, f"{process.cmdline()} is still running"
            time.sleep(0.05)


def can_unshare(*options: str) -> bool:
    """Some systems allow no user namespaces."""
    probe = ["unshare", *options, "true"]
    return bool(shutil.which("unshare")) and subprocess.run(probe, check=False).returncode == 0
