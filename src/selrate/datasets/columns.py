"""What part a column can play in a model: a number, a factor, or none.

A column that could be a predictor is set aside only if its name and its values agree that it is
none. What the values cannot settle raises InputError, with the options that would.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from selrate.datasets import cells, dates
from selrate.datasets.datafile import UNNAMED, Column, DataTable
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.wording import listing

MAX_LEVELS = 20
BLANK = "(blank)"
_TICKS = frozenset({"1", "x", "y", "yes", "ja", "true", "t", "checked", "+", "*", "✓", "✔"})

# Names that make a column of whole numbers doubtful.
DOUBTFUL_NAME = re.compile(
    rf"(?P<unnamed>{UNNAMED}.*)"
    r"|(?P<id>(?i:(.*[\W_])?(id|uuid)|id[\W_].*|row[\W_]?(n\w*|id)?|subject|patient)"
    r"|.*[a-z]I[Dd]|\.\.\.1|#)"
    r"|(?P<row>X|(?i:index|obs|case|record|n[or]\.?))"
    r"|(?P<date>(?i:(.*[\W_])?(?<!to[\W_])(date|datum|datetime|timestamp)([\W_].*)?)|.*[a-z]Date)"
)
_DOUBTS = {"id": "identifiers", "row": "row numbers", "date": "dates"}
_AMOUNT = re.compile(r"^\W?\d+\D{1,8}$|\d[.,]\d")
_SAMPLE = 200  # how many labels show what kind of thing a column holds
_NEARLY_ALL = 0.9
_FIRST_DAY = 20_000  # 1954 as a spreadsheet counts; other ways to write a date give larger numbers


class SetAside(Exception):
    """A column can play no part. The message is the reason."""


def interpret(table: DataTable, name: str, role: str | None = None) -> Column:
    """Floats, or a categorical, with gaps as NaN. Raises SetAside if it is neither.

    `role` is what the user has called it: "numeric", "factor", "response", or a "predictor" of
    either kind.
    """
    table = replace(table, form=table.form.of_column(name))
    stored = table.columns[name]
    if name in table.codes:
        column = _labelled(table, name, role)
    elif isinstance(stored, pd.Categorical):
        column = _text(table, name, stored.remove_unused_categories(), role)
    elif stored.dtype.kind == "f":
        column = _numbers(table, name, stored, role)
    elif role == "factor":
        column = _coded(stored)
    else:
        _require_trend(table, name, role)
        column = dates.days(stored)

    filled = ~pd.isna(column)
    if not filled.any():
        raise SetAside("empty")
    first = filled.argmax()
    if not role and name.startswith(UNNAMED):
        raise InputError(
            f"A column has values but no name in the header ({place(table.rows, first)}: "
            f"{stored[first]}). Name it, or give `exclude=` {name!r}."
        )
    if role not in ("response", "numeric") and (filled == (column == column[first])).all():
        blank = _blank(table, name) & ~filled
        if blank.any():
            return _ticked(table, name, cells.as_label(column[first]), filled, blank, role)
    return column


def place(rows: pd.Index, position: int | np.integer) -> str:
    """`line 7` for a file, `row 7` for a DataFrame."""
    return f"{rows.name} {rows[position]}"


def _labelled(table: DataTable, name: str, role: str | None) -> Column:
    """A column with value labels. Each code is a level, whatever its label looks like."""
    codes, _, only_labels = table.codes[name]
    if role == "numeric":
        if codes.dtype.kind not in "iuf":
            raise InputError(f"The codes of {name} are stored as text, not as numbers.")
        table.notes.append(f"{name} is read as its codes, not as its labels.")
        return codes.to_numpy(float)
    if only_labels and role != "factor":
        raise InputError(
            f"Only some values of {name} have labels ({listing(only_labels)}). `numeric=` {name} "
            "takes its codes as numbers, `factors=` as levels; `missing=` drops a label's rows."
        )
    column = pd.Categorical(table.columns[name])
    column = column.set_categories(column.categories.drop(""))
    _set_aside_labels_of_rows(name, len(column.categories), column.notna().sum(), role)
    return column


def _set_aside_labels_of_rows(name: str, labels: int, rows: int, role: str | None) -> None:
    if role in (None, "predictor") and labels > max(_NEARLY_ALL * rows, 2):
        raise SetAside(f"a label for each row; `factors=` {name!r} uses it")


def _numbers(table: DataTable, name: str, values: Floats, role: str | None) -> Column:
    coded = np.isin(values, table.form.missing_codes(table.dtypes[name]))  # -99 covers -99.0
    values = np.where(coded, np.nan, values)
    if (infinite := np.isinf(values)).any():
        raise InputError(
            f"Column {name} is infinite at {place(table.rows, infinite.argmax())}. Correct it, or "
            f"drop such rows with `missing=` {values[infinite][0]}."
        )
    if role == "factor":
        return _coded(values)
    if not role and (match := DOUBTFUL_NAME.fullmatch(name)):
        _doubt(name, values[~np.isnan(values)], str(match.lastgroup))
    return values


def _doubt(name: str, known: Floats, doubt: str) -> None:
    """Set aside, or ask about, whole numbers that bear out a doubtful name."""
    distinct = len(np.unique(known))
    if distinct <= 2 or (known % 1).any():
        return
    all_differ = distinct == len(known)
    if all_differ and doubt in ("unnamed", "id"):
        raise SetAside(f"a number for each row; `numeric=` {name!r} uses it")
    could_be = {
        "id": True,
        "row": all_differ and distinct > np.ptp(known) / 2,  # at least half of the rows are left
        "date": known.min() > _FIRST_DAY,
    }
    if could_be.get(doubt):
        raise InputError(
            f"By its name, column {name} may hold {_DOUBTS[doubt]}. "
            f"Name it in `exclude=`, or use it with `numeric=` or `factors=`."
        )


def _text(table: DataTable, name: str, column: pd.Categorical, role: str | None) -> Column:
    """Text is, in this order: a declared factor, dates, numbers, or levels."""
    form = table.form
    written = column.categories.tolist()
    if cells.UNSAVED in written:
        raise InputError(
            f"Column {name} has a formula with no saved value at "
            f"{place(table.rows, np.argmax(column == cells.UNSAVED))}. Open the workbook in a "
            "spreadsheet program and save it, which calculates its formulas."
        )
    gaps = form.gaps()
    labels = [label for label in written if label not in gaps]
    number_gaps = form.gaps(among_numbers=True)
    filled = [label for label in labels if label not in number_gaps]
    came_as_factor = name in table.categorical
    if role == "factor":
        filled += set(labels).intersection(form.not_missing).difference(filled)
        return column.set_categories(labels if came_as_factor else _in_order(labels, filled))

    counts = dict(zip(written, np.bincount(column.codes).tolist(), strict=True))
    sample = {label: counts[label] for label in filled[:: len(filled) // _SAMPLE + 1]}

    def mostly(flags: Iterable[bool]) -> bool:
        """Whether the labels of the sample that are flagged fill half of its rows."""
        return 2 * np.dot(list(flags), list(sample.values())) >= max(sum(sample.values()), 1)

    dated = mostly(np.isfinite(dates.read_dates(list(sample))))
    if dated and not (came_as_factor and role == "response"):
        _require_trend(table, name, role)
        return _spread(column, filled, dates.read_trend(name, filled))
    if role == "numeric" or (not came_as_factor and mostly(map(cells.looks_numeric, sample))):
        values, problem = _parsed(table, name, column, filled, role)
        if not problem:
            return _numbers(table, name, _spread(column, filled, values), role)
        # Without one number among them, a few labels such as <25, 25-34 and >34 are levels.
        levels = np.isnan(values).all() and len(labels) <= min(MAX_LEVELS, len(column) / 2)
        if role == "numeric" or not (levels or (role == "response" and len(labels) == 2)):
            raise InputError(problem)

    rows = sum(counts[label] for label in labels)
    # 12kg and USD 3.50 are amounts that could not be read, and no names.
    if DOUBTFUL_NAME.fullmatch(name) or not mostly(map(bool, map(_AMOUNT.search, sample))):
        _set_aside_labels_of_rows(name, len(labels), rows, role)
    if came_as_factor:
        return column.set_categories(labels)
    if not role and len(labels) > min(MAX_LEVELS, max(rows / 2, 3)):
        raise InputError(
            f"Column {name} has {len(labels):,} different labels in {rows:,} rows, and they are "
            f"not plain numbers ({labels[0]!r}). Give `exclude=` {name} or `factors=` {name}."
        )
    return _merge_spellings(table, name, column, sorted(labels, key=lambda label: -counts[label]))


def _in_order(labels: list[str], filled: list[str]) -> list[str]:
    """A factor's levels. If all but gaps such as `-` are numbers, 9 comes before 10."""
    values, _ = cells.read_numbers(filled, ".")
    if filled and np.isfinite(values).all():
        return [filled[i] for i in np.lexsort((np.array(filled), values))]
    return sorted(labels)


def _parsed(
    table: DataTable, name: str, column: pd.Categorical, labels: list[str], role: str | None
) -> tuple[Floats, str | None]:
    """The labels as numbers in one unit, and what to ask if they are not."""
    values, units = cells.read_numbers(labels, table.form.decimal or ".")
    others, _ = cells.read_numbers(labels, "." if table.form.decimal == "," else ",")
    unsure = np.isfinite(values + others) & (values != others)
    if not table.form.decimal and unsure.any():
        return values, (
            f"In column {name}, {labels[unsure.argmax()]} may have decimals or a thousands "
            "separator. Name the decimal mark: `decimal=` . or `decimal=` ,"
        )
    unit = max(sorted(set(units)), key=units.count, default="")
    # A plain 0 is 0 in any unit.
    stray = np.isnan(values) | (np.array(units) != unit) & (values != 0)
    if not stray.any():
        if unit:
            table.notes.append(f"{name} is read as a number, in {unit}.")
        return values, None
    where = np.flatnonzero(column.isin(np.array(labels, object)[stray]))
    label = column[where[0]]
    remedies = [f"`missing=` {label!r} drops the rows with that value"]
    if role != "response":
        levels = len(labels) <= min(MAX_LEVELS, len(column) / 2)
        remedy = f"`factors=` {name} takes its values as levels, and `exclude=` leaves it out"
        remedies.insert(0 if levels else 1, remedy)
    if table.rows.name == "line" and len(where) == 1:
        remedies.append(f"`skip_lines=` {table.rows[where[0]]} leaves the line out")
    fault = "is not a plain number"
    if np.isfinite(values[labels.index(label)]):
        fault = "has another unit than the rest"
    elif np.isfinite(others[labels.index(label)]):
        fault = "has another decimal mark than the rest"
    return values, (
        f"In column {name}, {label!r} at {place(table.rows, where[0])} {fault}. "
        f"{'; '.join(remedies)}."
    )


def _spread(
    column: pd.Categorical, labels: list[str], values: np.ndarray, gap: float = np.nan
) -> np.ndarray:
    """Each row's value, given those of the labels. A row with another label has the `gap`."""
    return np.append(values, gap)[column.set_categories(labels).codes]


def _coded(values: np.ndarray) -> pd.Categorical:
    return pd.Categorical(values).rename_categories(cells.as_label)


def _require_trend(table: DataTable, name: str, role: str | None) -> None:
    """Dates are used only as numbers, and only where the user asks for that."""
    if role == "response":
        raise InputError(f"The response {name} holds dates or times, not numbers.")
    if role != "numeric":
        raise SetAside(f"dates or times; `numeric=` {name!r} uses them as a trend")
    table.notes.append(f"{name} is counted in days, dates from 1970-01-01.")


def _blank(table: DataTable, name: str) -> Flags:
    """The empty cells. Without any, NA stands for them; what the user calls missing never does."""
    stored = table.columns[name]
    if name in table.codes:
        return table.codes[name].blank
    if not isinstance(stored, pd.Categorical):
        return np.isnan(stored)
    if (empty := stored == "").any():
        return empty
    return stored.isin(table.form.gaps(among_numbers=True).difference(table.form.missing))


def _ticked(
    table: DataTable, name: str, label: str, ticked: Flags, blank: Flags, role: str | None
) -> Column:
    """A column of one value and blanks. A row that is neither `ticked` nor `blank` is missing."""
    if role is None and label.casefold().removesuffix(".0") not in _TICKS:
        raise InputError(
            f"Column {name} holds only {label!r} and blanks. If a blank means no, give `factors=` "
            f"{name}; if it is a missing value, `exclude=` {name}."
        )
    table.notes.append(f"In {name}, a blank is read as not {label!r}, and not as missing.")
    return pd.Categorical.from_codes(np.select([blank, ticked], [0, 1], -1), [BLANK, label])


def _merge_spellings(
    table: DataTable, name: str, column: pd.Categorical, labels: list[str]
) -> Column:
    """`Yes`, `yes` and `yes.` are one level, under the first of them among `labels`."""
    spellings: dict[str, list[str]] = {}
    for label in labels:
        spellings.setdefault(level_key(label), []).append(label)
    for key, alike in spellings.items():
        if len({unicodedata.normalize("NFC", label) for label in alike}) == 1:
            continue
        # Among short codes, such as the genotypes AA, Aa and aa, case can be the whole meaning.
        if len(key) < 3 and key != "no":
            raise InputError(
                f"Column {name} has the labels {listing(map(repr, alike))}. If they are different "
                f"levels, give `factors=` {name}; if not, spell them alike."
            )
        table.notes.append(f"In {name}, {listing(map(repr, alike))} are read as one level.")
    codes, keys = pd.factorize(np.array(list(map(level_key, labels)), object), sort=True)
    levels = [spellings[key][0] for key in keys]
    return pd.Categorical.from_codes(_spread(column, labels, codes, -1), levels)


def level_key(label: str) -> str:
    return cells.name_key(label).rstrip(".\0")
