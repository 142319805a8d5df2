"""Stata, SPSS and Parquet files. pandas reads them once their size is checked."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from selrate.datasets import limits
from selrate.datasets.cells import as_label
from selrate.datasets.options import FileFormat
from selrate.support.arrays import Flags

Labels: TypeAlias = Mapping[Any, str]  # a column's value labels, by code

NOT_READ = {
    **dict.fromkeys([".xls", ".xlsb"], "Excel's binary format"),
    **dict.fromkeys([".xpt", ".sas7bdat"], "SAS's format"),
    **dict.fromkeys([".rds", ".rda", ".rdata"], "R's format"),
    ".ods": "the OpenDocument format",
    ".por": "SPSS's portable format",
    ".feather": "the Feather format",
    ".numbers": "the format of Apple's Numbers",
}


class Codes(NamedTuple):
    """The codes behind a column's value labels. SPSS allows them to be text."""

    values: pd.Series
    blank: Flags
    """Where the file itself has no value."""
    only_labels: list[str]
    """If only some of its numbers have labels, those labels."""


def read_stored(path: Path, form: FileFormat) -> tuple[pd.DataFrame, dict[str, Codes]]:
    """The table, whose rows count from 1, with a level for each code of a labelled column."""
    frame, value_labels = READERS[path.suffix.lower()](path)
    frame = frame.set_axis(frame.index + 1).drop(index=list(form.skip_lines), errors="ignore")
    found = {}
    for name, given in value_labels.items():
        labels = {code: label.strip() for code, label in given.items() if label.strip()}
        levels = _levels(frame[name], labels, form.of_column(name))
        blank = (frame[name].isna() | (frame[name] == "")).to_numpy()
        frame[name] = codes = frame[name].where(frame[name].isin(levels))
        labelled = [level for code, level in levels.items() if code in labels]
        if not labelled:
            continue
        ordered = False
        only_labels = []
        if codes.dtype.kind in "iuf":
            only_labels = labelled if len(labelled) < len(levels) else []
            # After 1 to 4, the code 9 is more likely "Don't know" than the top of the scale.
            scale = pd.to_numeric([*labels, *levels], errors="coerce")  # Stata's .a is no number
            scale = np.sort(scale[(codes.min() <= scale) & (scale <= codes.max())])
            ordered = bool((np.diff(scale) <= 1).all())
        found[name] = Codes(codes, blank, only_labels)
        column = pd.Categorical(codes, list(levels), ordered)
        frame[name] = column.rename_categories(list(levels.values()))
    return frame, found


def _levels(column: pd.Series, labels: Labels, form: FileFormat) -> dict[Any, str]:
    """The codes that occur and are not missing, in order, each with the name of its level."""
    codes = column.dropna().drop_duplicates().sort_values()
    if codes.dtype.kind in "iuf":
        codes = codes[~np.isin(codes, form.missing_codes(codes.dtype))]
    names = {code: as_label(code) for code in codes} | dict(labels)
    uses = Counter(names.values())
    # `missing=` takes a code or a label. What could be either is the code.
    missing_labels = set(form.missing).difference(map(as_label, names))
    # A code that is spelled like a gap is a level only if it has a label.
    gaps = form.gaps().difference(labels).union(form.missing)
    levels = {}
    for code in codes:
        level = names[code]
        if uses[level] > 1:
            level += f" ({as_label(code)})"
        if as_label(code) not in gaps and missing_labels.isdisjoint([level, names[code]]):
            levels[code] = level
    return levels


def _stata(path: Path) -> tuple[pd.DataFrame, dict[str, Labels]]:
    from pyreadstat import read_dta

    labels = _value_labels(read_dta(path, metadataonly=True)[1])
    return pd.read_stata(path, convert_categoricals=False), labels


def _spss(path: Path) -> tuple[pd.DataFrame, dict[str, Labels]]:
    from pyreadstat import read_sav

    labels = _value_labels(read_sav(path, metadataonly=True)[1])
    return pd.read_spss(path, convert_categoricals=False), labels


def _value_labels(metadata: Any) -> dict[str, Labels]:
    limits.check_table_size(metadata.number_rows or 1, metadata.number_columns or 1)
    return metadata.variable_value_labels


def _parquet(path: Path) -> tuple[pd.DataFrame, dict[str, Labels]]:
    from pyarrow.parquet import read_metadata

    shape = read_metadata(path)
    limits.check_table_size(shape.num_rows, shape.num_columns)
    frame = pd.read_parquet(path)
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True), {}


READERS = {".dta": _stata, ".sav": _spss, ".zsav": _spss, ".parquet": _parquet}
