"""The options that name columns."""

from collections.abc import Collection

from selrate.datasets.cells import name_key
from selrate.datasets.datafile import Names, as_list
from selrate.support.errors import InputError
from selrate.support.wording import listing


def find_name(name: str, names: Collection[str], option: str, noun: str = "column") -> str:
    """The one of `names` that is meant: `name` itself, or the only one in another letter case."""
    if name in names:
        return name
    key = name_key(name).replace(" ", "")
    matches = [other for other in names if name_key(other).replace(" ", "") == key]
    if len(matches) != 1:
        raise InputError(
            f"`{option}=`: no {noun} is named {name!r}. There are {listing(names, 40)}."
        )
    return matches[0]


def split_names(given: Names, names: Collection[str]) -> list[str]:
    """`a,b` means two names, unless one of `names` is that, or the comma is within brackets."""
    found: list[str] = []
    for entry in map(str, as_list(given)):
        parts: list[str] = []
        for part in [entry] if entry in names else entry.split(","):
            if parts and parts[-1].count("(") > parts[-1].count(")"):
                part = f"{parts.pop()},{part}"
            parts.append(part)
        found += [part if part in names else part.strip() for part in parts if part.strip()]
    return found


def find_names(given: Names, names: Collection[str], option: str, noun: str = "column") -> set[str]:
    return {find_name(name, names, option, noun) for name in split_names(given, names)}
