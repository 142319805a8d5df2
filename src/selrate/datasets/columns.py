"""What part a typed column can play in a model: a number, a factor, or none."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from selrate.datasets import cells as cell
from selrate.datasets.datafile import UNNAMED
from selrate.datasets.layout import name_key
from selrate.support.errors import InputError
from selrate.support.wording import listing

MAX_LEVELS = 20
_SAMPLE = 2_000

_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*)|.*[a-z]I[Dd]")
_ROW_LABEL = re.compile(
    r"X|\.\.\.1|#|(?i:index|obs|case|record|subject|patient|no\.?|nr\.?|row[\W_]?(n[a-z]*|id)?)"
)
_DATE = re.compile(r"(?i:(.*[\W_])?(date|datum|datetime|timestamp)([\W_].*)?)|.*[a-z]Date")


@dataclass(frozen=True)
class Unusable:
    """Why a column is no predictor."""

    reason: str


def interpret(column: pd.Series, declared: str | None, notes: list[str]) -> pd.Series | Unusable:
    """The column as floats or as a categorical. `declared` is "numeric", "factor" or None."""
    if column.isna().all():
        return Unusable("empty")
    if declared == "factor":
        return _declared_factor(column)
    if column.dtype == "category":
        if declared:
            raise InputError(f"--numeric: column {column.name} is categorical.")
        reason = _why_no_predictor(column.astype("str")) or _too_many_labels(column)
        return Unusable(reason) if reason else _declared_factor(column)
    if not declared and (reason := _why_no_predictor(column)):
        return Unusable(reason)
    if column.dtype.kind == "f":
        return _numbers(column, declared, notes)
    if column.dtype.kind in "mM":
        raise InputError(f"Column {column.name} holds dates or times. Convert it to numbers.")
    if declared or _share(column, cell.looks_numeric) >= 0.5:
        raise _stray_text(column)
    if reason := _too_many_labels(column):
        return Unusable(reason)
    return _few_levels(merge_spellings(column, notes))


def merge_spellings(column: pd.Series, notes: list[str]) -> pd.Series:
    """A categorical in which `Yes`, `yes` and `yes.` are one level, under the commonest of them."""
    spellings: dict[str, list[str]] = {}
    for label in column.value_counts().index:
        spellings.setdefault(name_key(label).rstrip(".\0"), []).append(label)
    for key, labels in spellings.items():
        if len({unicodedata.normalize("NFC", label) for label in labels}) == 1:
            continue
        # Among short codes, such as the genotypes AA, Aa and aa, case can be the whole meaning.
        if len(key) < 3 and key != "no":
            raise InputError(
                f"Column {column.name} has the labels {listing(map(repr, labels))}. If they are "
                f"different levels, give --factor {column.name}; if not, spell them alike."
            )
        notes.append(f"In {column.name}, {listing(map(repr, labels))} are read as one level.")
    usual = {label: labels[0] for labels in spellings.values() for label in labels}
    levels = [spellings[key][0] for key in sorted(spellings)]
    return column.map(usual).astype(pd.CategoricalDtype(levels))


def response_column(column: pd.Series, declared: str | None, notes: list[str]) -> pd.Series:
    """The response as floats or, if it is text, as a categorical."""
    if column.dtype.kind == "f":
        return _numbers(column, "numeric", notes)
    if column.dtype == "category" or declared == "factor":
        return _declared_factor(column)
    if column.dtype.kind in "mM" or _share(column, cell.looks_like_date) >= 0.5:
        raise InputError(f"The response {column.name} holds dates or times, not numbers.")
    if column.nunique() > 2 and _share(column, cell.looks_numeric) >= 0.5:
        raise _stray_text(column, predictor=False)
    return merge_spellings(column, notes)


def place(column: pd.Series, position: int) -> str:
    """`line 7` for a file, `row 7` for a DataFrame."""
    return f"{column.index.name} {column.index[position]}"


def _why_no_predictor(column: pd.Series) -> str | None:
    name, values = str(column.name), column.dropna()
    numeric = column.dtype.kind == "f"
    option = f"--{'numeric' if numeric else 'factor'} {name} uses it"
    if name.startswith(UNNAMED):
        if values.is_unique and (not numeric or _whole(values)) and len(values) == len(column):
            return "row names"
        raise InputError(
            f"A column has values but no name in the header ({place(values, 0)}: "
            f"{values.iloc[0]}). Name it, or give --exclude '{name}'."
        )
    if not numeric and (column.dtype.kind in "mM" or _share(values, cell.looks_like_date) >= 0.5):
        return f"dates or times; {option}"
    if values.nunique() <= 2:
        return None
    if _DATE.fullmatch(name) and (not numeric or values.min() > 10_000):
        return f"dates, by its name; {option}"
    labels = _IDENTIFIER.fullmatch(name) or (_ROW_LABEL.fullmatch(name) and _counts_rows(values))
    if labels and (not numeric or _whole(values)):
        return f"an identifier, by its name; {option}"
    return None


def _too_many_labels(column: pd.Series) -> str | None:
    if column.nunique() > max(0.9 * column.count(), 2):
        return f"an identifier, by its many labels; --factor {column.name} uses it"
    return None


def _whole(values: pd.Series) -> bool:
    return bool((values == values.round()).all())


def _counts_rows(values: pd.Series) -> bool:
    if values.dtype.kind != "f" or values.iloc[0] not in (0, 1):
        return False
    return bool((np.diff(values) == 1).all())


def _share(column: pd.Series, test: Callable[[str], bool]) -> float:
    values = column.dropna()
    return float(values.iloc[:: len(values) // _SAMPLE + 1].map(test).mean())


def _numbers(column: pd.Series, declared: str | None, notes: list[str]) -> pd.Series:
    if (infinite := np.isinf(column.to_numpy())).any():
        raise InputError(
            f"Column {column.name} is infinite at {place(column, int(infinite.argmax()))}. "
            f"Correct it, or drop such rows with --missing {column[infinite].iloc[0]}."
        )
    if not declared and column.count() > 2 and _counts_rows(column.dropna()):
        notes.append(
            f"{column.name} counts the rows and is used as a number; "
            f"if it is an identifier, give --exclude {column.name}."
        )
    return column


def _stray_text(column: pd.Series, *, predictor: bool = True) -> InputError:
    values = column.dropna()
    values = values[~values.isin(cell.MISSING_NUMBER)] if values.nunique() > 1 else values
    fits = [np.array([cell.is_number(text, mark) for text in values]) for mark in ".,"]
    fit = max(fits, key=np.count_nonzero)
    if fit.all():
        return InputError(f"The numbers in column {column.name} do not fit the --decimal given.")
    position = int(fit.argmin())
    text = values.iloc[position]
    remedies = [f"--missing {text!r} drops rows with that value"]
    if column.index.name == "line":
        remedies.append(f"--skip-lines {values.index[position]} leaves the line out")
    if predictor:
        remedies.append(f"--exclude or --factor {column.name} applies if the column holds labels")
    mixed = fits[0][position] or fits[1][position]
    fault = "has another decimal mark than the rest" if mixed else "is not a plain number"
    return InputError(
        f"Column {column.name} looks numeric, but {text!r} at {place(values, position)} {fault}. "
        f"Correct it; or {'; '.join(remedies)}."
    )


def _declared_factor(column: pd.Series) -> pd.Series:
    factor = column.astype("category")
    return factor.cat.rename_categories(
        lambda level: str(level).removesuffix(".0") if isinstance(level, float) else str(level)
    )


def _few_levels(factor: pd.Series) -> pd.Series:
    levels = len(factor.cat.categories)
    if levels > min(MAX_LEVELS, max(factor.count() / 2, 3)):
        raise InputError(
            f"Column {factor.name} has {levels:,} different labels in {factor.count():,} rows, "
            f"so it may be an identifier. Give --exclude {factor.name} or --factor {factor.name}."
        )
    return factor
