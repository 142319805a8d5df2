"""Config files: how one is read, and how it is laid over another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from selrate.support.errors import InputError


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_document(self, node: yaml.Node) -> Any:
        _check(node, ())
        return super().construct_document(node)


def _check(node: yaml.Node, parents: tuple[yaml.Node, ...]) -> None:
    """PyYAML would keep the last of two equal keys in silence, and allows endless nesting."""
    if node in parents:
        raise yaml.YAMLError(f"line {node.start_mark.line + 1}: an anchor is used inside itself")
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check(item, (*parents, node))
    elif isinstance(node, yaml.MappingNode):
        seen = []
        for key, item in node.value:
            if key.value in seen:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1}: {key.value!r} is set twice")
            seen.append(key.value)
            _check(item, (*parents, node))


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = yaml.load(file, _Loader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and values")
    return content


def overlaid(base: Any, changes: Any) -> Any:
    """Mappings merge, and anything else replaces, as in Snakemake."""
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: overlaid(base.get(key), value) for key, value in changes.items()}}
