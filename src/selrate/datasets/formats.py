"""Workbooks, and Stata, SPSS and Parquet files. pandas reads them once their size is checked."""

import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd

from selrate.datasets import limits
from selrate.datasets.cells import as_label, read_numbers

WORKBOOKS = (".xlsx", ".xlsm")


def sheets(path: Path, decimal: str | None) -> Iterator[tuple[str, bytes]]:
    """Each sheet's name and cells, as CSV, so that titles and totals are found like any file's."""

    def written(cell: object) -> str:
        text = " ".join(str(cell).splitlines())  # a row stays one line
        return text.replace(".", decimal or ".") if isinstance(cell, float) else text

    with zipfile.ZipFile(path) as archive:
        limits.check_file_size(sum(part.file_size for part in archive.infolist()))
    with pd.ExcelFile(path) as book:
        for name in book.sheet_names:
            sheet = pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
            yield name, sheet.map(written).to_csv(header=False, index=False).encode()


def read_stored(path: Path, missing: Collection[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, with value labels in the order of their codes; and the labelled columns' codes."""
    read = READERS[path.suffix.lower()]
    frame = read(path, labels=True)
    labelled = frame.select_dtypes("category").columns
    codes = frame[[]] if read is _parquet or labelled.empty else read(path, labels=False)[labelled]
    for name in codes:
        labels = frame[name].astype(object).map(as_label)
        codes[name] = codes[name].mask(
            labels.isin(missing) | codes[name].isin(read_numbers(missing, ".")[0])
        )
        levels = labels[codes[name].dropna().sort_values().index].unique()
        frame[name] = pd.Categorical(labels.where(codes[name].notna()), levels, ordered=True)
    return frame, codes.select_dtypes("number")


def _stata(path: Path, labels: bool) -> pd.DataFrame:
    with pd.read_stata(path, iterator=True, convert_categoricals=labels) as reader:
        columns = len(reader.variable_labels())
        limits.check_table_size(1, columns)
        frame = reader.read(limits.most_rows(columns) + 1)
    limits.check_table_size(*frame.shape)
    return frame


def _spss(path: Path, labels: bool) -> pd.DataFrame:
    from pyreadstat import read_sav

    _, shape = read_sav(path, metadataonly=True)
    limits.check_table_size(shape.number_rows or 1, shape.number_columns or 1)
    return pd.read_spss(path, convert_categoricals=labels)


def _parquet(path: Path, labels: bool) -> pd.DataFrame:
    from pyarrow.parquet import read_metadata

    shape = read_metadata(path)
    limits.check_table_size(shape.num_rows, shape.num_columns)
    frame = pd.read_parquet(path)
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


READERS = {".dta": _stata, ".sav": _spss, ".parquet": _parquet}
