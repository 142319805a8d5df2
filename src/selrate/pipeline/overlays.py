"""What a run lays over config/config.yaml: overlay files, then `--config` settings."""

import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from selrate.pipeline.locations import PROJECT, located
from selrate.support.errors import InputError
from selrate.support.schema import as_sequence
from selrate.support.yamlfiles import read_value, read_yaml

# The keys whose values name files.
_PATHS = ("file", "files", "python", "plugins", "ledgers")


class Invocation(TypedDict):
    configfiles: list[str]
    config: dict[str, Any]
    settings: list[str]
    """`config` as it was typed."""


def invoked(given: Any, words: Sequence[str]) -> Invocation:
    """From the `ConfigSettings` that Snakemake made of the command line's `words`."""
    for spellings in (("--configfile", "--configfiles"), ("--config", "-C")):
        if sum(word.partition("=")[0] in spellings for word in words) > 1:
            option = spellings[0]
            raise InputError(f"Snakemake drops all but the last {option}; write {option} A B")
    config: dict[str, Any] = {}
    for setting in given.config_args:
        key, _, text = setting.partition("=")
        config = overlaid(config, {key: read_value(text)})
    return {
        "configfiles": list(map(_lasting_name, given.configfiles)),
        "config": config,
        "settings": list(given.config_args),
    }


def _lasting_name(file: Path) -> str:
    """A name that still finds the file after the folder has moved or selrate is reinstalled."""
    packaged = os.path.relpath(file, PROJECT)
    if located(packaged) == file:
        return packaged
    return os.path.relpath(file)


def checked(name: str) -> Path:
    """An overlay for Snakemake to read. Its own message about a bad file does not say where."""
    path = located(name)
    read_yaml(path)
    return path


def overlay_of(invocation: Invocation) -> dict[str, Any]:
    files = [read_config(located(name)) for name in invocation["configfiles"]]
    return functools.reduce(overlaid, [*files, invocation["config"]], {})


def overlaid(base: Any, changes: Any, path: tuple[Any, ...] = ()) -> Any:
    """Mappings merge, and anything else replaces, as in Snakemake."""
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    merged = dict(base)
    for key, value in changes.items():
        merged[key] = overlaid(base.get(key), value, (*path, key))
        if value is None and key in base and holds_values(path):
            del merged[key]
    return merged


def holds_values(path: tuple[Any, ...]) -> bool:
    """Is this a mapping in which a null that replaces nothing is a value, not an absent key?

    They are a varied key's named values, as in `intercept: {none: null, some: 1}`, and `args`.
    """
    return path[2:-1] == ("vary",) or path[2:] == ("methods", "args")


def read_config(path: Path) -> dict[str, Any]:
    """A config file. The files that it names are sought beside it, then in the working folder."""

    def anchored(key: Any, value: Any, files: tuple[Any, ...] | None = None) -> Any:
        """`files` is given within a method's `args`, where just those values name files."""
        if isinstance(value, list):
            return [anchored(key, item, files) for item in value]
        if isinstance(value, dict):
            found = {name: anchored(name, item, files) for name, item in value.items()}
            if "python" in value and "args" in value:
                found["args"] = anchored("args", value["args"], as_sequence(value.get("files")))
            return found
        if isinstance(value, str) and (key in _PATHS if files is None else value in files):
            file = value.rpartition(":")[0] if key == "python" else value
            if (path.parent / file).is_file():
                return str(path.parent / value)
        return value

    keys = read_yaml(path)
    return {key: item if key == "custom" else anchored(key, item) for key, item in keys.items()}
