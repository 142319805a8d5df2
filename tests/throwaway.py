"""Runs the workflow and the command line as a user would, in a folder that a test may ruin."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
QUICK = ("--configfile", "config/quick.yaml")
SELRATE = (sys.executable, "-P", "-c", "from selrate.cli import main; main(prog_name='selrate')")


@dataclass(frozen=True)
class Folder:
    """`folder / "results/x.csv"` is a path in it."""

    path: Path

    @classmethod
    def new(cls, path: Path) -> "Folder":
        """A folder with a copy of config/ and nothing built."""
        shutil.copytree(ROOT / "config", path / "config")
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
