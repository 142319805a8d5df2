"""How each column is to be read, given the options that name it."""

import itertools
from collections import defaultdict
from collections.abc import Collection

from selrate.datasets.options import Names, find_names
from selrate.support.errors import InputError
from selrate.support.wording import listing

SPECIAL = ("offset", "weights", "trials")  # the options whose column is no term
_CLASHES = [
    *itertools.product(["response"], ["keep", "exclude"]),
    *itertools.product(["keep"], ["exclude", *SPECIAL]),
    *itertools.product(["factors"], ["numeric", *SPECIAL]),
    ("formula", "exclude"),
]
# Where several options name a column, the last of these decides.
_ROLES = {
    "keep": "predictor",
    "formula": "predictor",
    "response": "response",
    "factors": "factor",
    **dict.fromkeys(["numeric", *SPECIAL], "numeric"),
}


def named_by(columns: Collection[str], **options: Names) -> dict[str, set[str]]:
    """The columns that each option names. Any other option names none."""
    return defaultdict(set, {key: find_names(options[key], columns, key) for key in options})


def column_roles(
    columns: Collection[str], named: dict[str, set[str]], every: bool = True
) -> dict[str, str | None]:
    """The role, as `interpret` takes it, of each column to be read. The response comes first.

    With `every`, the columns that no option names are read too, and have no role.
    """
    clashes = _CLASHES
    if len(named["response"]) == 1:  # in k/n ~ x, n may also give the weights
        clashes = [*clashes, *itertools.product(["response"], SPECIAL)]
    for first, second in clashes:
        if both := named[first] & named[second]:
            raise InputError(f"`{first}=` and `{second}=` both name {listing(sorted(both))}.")
    roles = {name: role for option, role in _ROLES.items() for name in named[option]}
    required = required_columns(named)
    return {
        name: roles.get(name)
        for name in (*sorted(named["response"]), *columns)
        if name in required or (every and name not in named["exclude"])
    }


def required_columns(named: dict[str, set[str]]) -> set[str]:
    return set().union(*(named[option] for option in ("response", "formula", "keep", *SPECIAL)))
