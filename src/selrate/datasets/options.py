"""The options that say how a file is written, and those that name its columns."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BeforeValidator, field_validator, model_validator

from selrate.datasets import cells
from selrate.datasets.cells import name_key
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.schema import Count, Strict
from selrate.support.wording import listing

Names: TypeAlias = str | Collection[str]

_COLUMN_AND_CODE = re.compile(r"([^=]*[^<>=])=.+")  # age=99, but not the spelling <=5


def as_list(given: object) -> list:
    """One value stands for a list of one, and None for an empty list."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


class FileFormat(Strict):
    """What a file does not say about itself. `None` means: find it from the contents.

    Parameters
    ----------
    separator : str, optional
        One character. A space stands for any run of spaces and tabs.
    decimal : {".", ","}, optional
    encoding : str
    missing : str, list of str or dict
        More spellings of a missing value, such as ``"lost"`` or ``-99``. ``"age=99"`` and
        ``{"age": 99}`` hold for one column.
    skip_lines : int or list of int
        Lines to leave out, counting from 1.
    not_missing : str or list of str
        Labels that are spelled like a missing value, such as ``"NA"`` or ``"None"``.
    sheet : str, optional
        The name of a workbook's sheet.

    Examples
    --------
    >>> FileFormat(decimal=",", missing=-99).missing
    ('-99',)
    """

    sheet: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8-sig"
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    skip_lines: Annotated[tuple[Count, ...], BeforeValidator(as_list)] = ()

    @field_validator("missing", "not_missing", mode="before")
    @classmethod
    def _spellings(cls, given: Any) -> list[str]:
        if isinstance(given, Mapping):
            return [f"{name}={code}" for name in given for code in as_list(given[name])]
        return list(map(str, as_list(given)))

    @model_validator(mode="after")
    def _one_character(self) -> Self:
        if self.separator is not None and not re.fullmatch('[^"\r\n]', self.separator):
            raise InputError(f"`separator=` must be one character or tab, not {self.separator!r}.")
        return self

    def gaps(self, *, among_numbers: bool = False) -> frozenset[str]:
        """The spellings of a missing value."""
        if among_numbers:
            return cells.MISSING_NUMBER.difference(self.not_missing).union(
                cells.MISSING, self.missing
            )
        return cells.MISSING.difference(self.not_missing).union(self.missing)

    def of_column(self, name: str) -> Self:
        """The format with this column's own missing codes among the spellings."""
        own = [code for entry in self.missing if (code := _code_for(name, entry))]
        return self.model_copy(update={"missing": (*self.missing, *own)}) if own else self

    def missing_codes(self, dtype: Any) -> Floats:
        """The spellings that are numbers, as a column of this type stores them."""
        codes, _ = cells.read_numbers(self.missing, self.decimal or ".")
        return codes.astype(np.float32) if dtype.kind == "f" and dtype.itemsize == 4 else codes

    def check_columns(self, names: Collection[str]) -> None:
        """Refuse a missing code for a column that is not among `names`."""
        for entry in self.missing:
            found = _COLUMN_AND_CODE.fullmatch(entry)
            if found and not any(_code_for(name, entry) for name in names):
                raise InputError(
                    f"`missing=` {entry}: no column is named {found[1]!r}. There are "
                    f"{listing(names, 40)}."
                )


def _code_for(name: str, entry: str) -> str | None:
    """The CODE of an entry COLUMN=CODE, if `name` is its column. Either may hold a sign `=`."""
    *column, code = entry.split("=", name.count("=") + 1)
    return code.strip() if column and name_key("=".join(column)) == name_key(name) else None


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
