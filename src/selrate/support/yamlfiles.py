"""YAML that means what was typed.

YAML 1.1 reads 20:50 as 1250, 050 as 40, 1.10 as 1.1 even in a title, and 1e4 as text, and PyYAML
keeps the last of two equal keys in silence. In {n: 30, 60} it takes 60 for a key.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from selrate.support.errors import InputError

_TAG = "tag:yaml.org,2002:"
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$|[-+]?\d+$")


class _Typed:
    """A number that gives back its own spelling where text is wanted."""

    text: str

    def __str__(self) -> str:
        return self.text


class _TypedInt(_Typed, int):
    pass


class _TypedFloat(_Typed, float):
    pass


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_document(self, node: yaml.Node) -> Any:
        _check(node, ())
        return super().construct_document(node)

    def construct_number(self, node: yaml.ScalarNode) -> int | float | str:
        text = node.value
        if ":" in text:
            return text
        if re.fullmatch(r"[-+]?[\d_]+", text):
            number = int(text.replace("_", ""))
        else:
            number = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        if str(number) != text:
            number = (_TypedInt if isinstance(number, int) else _TypedFloat)(number)
            number.text = text
        return number


_Loader.add_implicit_resolver(f"{_TAG}float", _EXPONENT, list("-+.0123456789"))
_Loader.add_constructor(f"{_TAG}int", _Loader.construct_number)
_Loader.add_constructor(f"{_TAG}float", _Loader.construct_number)
_Loader.add_constructor(f"{_TAG}timestamp", _Loader.construct_yaml_str)


def _check(node: yaml.Node, parents: tuple[yaml.Node, ...]) -> None:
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
            # A stray comma, or a colon with no space, makes a key whose value YAML takes for null.
            if node.flow_style and item.tag == f"{_TAG}null" and not item.value:
                raise yaml.YAMLError(
                    f"line {key.start_mark.line + 1}: inside braces, {key.value!r} is a key with "
                    "no value. Write a list as [30, 60], a number as 10000, a space after each "
                    "colon, and quotes around text that has a comma"
                )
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


def read_value(text: str) -> Any:
    """One value from a command line, where `#` starts no comment and text needs no quotes."""
    bracketed = text.startswith(("{", "[", '"', "'"))
    try:
        return yaml.load(text, _Loader) if bracketed or "#" not in text else text
    except (yaml.YAMLError, ValueError) as error:
        if bracketed:
            raise InputError(f"cannot read {text}: {error}") from None
        return text
