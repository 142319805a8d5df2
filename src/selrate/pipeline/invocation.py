"""What a run's command line changes in the config: overlay files, then `--config` settings."""

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import yaml

from selrate.pipeline.locations import PROJECT, located
from selrate.pipeline.overlays import overlaid, read_yaml
from selrate.support.errors import InputError

_SPELLINGS = (("--configfile", "--configfiles"), ("--config", "-C"))


class Invocation(TypedDict):
    configfiles: list[str]
    config: dict[str, Any]


PLAIN: Invocation = {"configfiles": [], "config": {}}


def invoked(files: Iterable[Path], settings: Mapping[str, Any], words: Sequence[str]) -> Invocation:
    """From what Snakemake made of the command line's `words`."""
    for names in _SPELLINGS:
        if sum(word.partition("=")[0] in names for word in words) > 1:
            raise InputError(f"Snakemake drops all but the last {names[0]}; write {names[0]} A B")
    return {"configfiles": [_portable(file) for file in files], "config": _typed(settings)}


def overlay_of(invocation: Invocation) -> dict[str, Any]:
    files = [read_yaml(located(name)) for name in invocation["configfiles"]]
    return functools.reduce(overlaid, [*files, invocation["config"]], {})


def _portable(file: Path) -> str:
    """A name that still finds the file after the folder has moved or selrate is reinstalled."""
    if file.is_relative_to(PROJECT) and located(name := str(file.relative_to(PROJECT))) == file:
        return name
    return os.path.relpath(file)


def _typed(value: Any) -> Any:
    """Snakemake reads `a={n: 5, b: null}` as text. These become what they are in a file."""
    if isinstance(value, Mapping):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str):
        tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, value, (True, False))
        if tag.rpartition(":")[2] in ("null", "bool", "int", "float"):
            return yaml.safe_load(value)
    return value
