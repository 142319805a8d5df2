"""Programs that some tests need besides Python."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def program(name: str) -> str:
    """Its path. Without it the test is skipped, except in CI, which must run every test."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def output(name: str, *arguments: str | Path, cwd: Path | None = None) -> str:
    command = [program(name), *arguments]
    ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    assert ran.returncode == 0, (ran.stdout + ran.stderr)[-2000:]
    return ran.stdout


def compile_latex(source: Path) -> str:
    """pdflatex's log. The PDF is beside the source."""
    options = ("-interaction=nonstopmode", "-halt-on-error")
    return output("pdflatex", *options, source.name, cwd=source.parent)


def typeset(body: str, folder: Path) -> str:
    """The text that a reader sees when this LaTeX is compiled."""
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{mathptmx,booktabs}"
    source = folder / "typeset.tex"
    source.write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}", encoding="utf-8")
    compile_latex(source)
    return output("pdftotext", "-layout", source.with_suffix(".pdf"), "-")
