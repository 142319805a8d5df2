"""The workflow's CSV files. Numbers keep every digit, and only an empty cell is missing."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

_TEXT = (
    *("truth", "mean", "criterion", "method", "versus", "measure", "candidate", "setting"),
    *("text", "failure"),
)
_COUNTS = ("n", "published_n", "replicates", "failed")
# A spreadsheet takes a cell that starts so for a formula; an apostrophe keeps it text.
_FORMULA = r"[=+@\t\r-]"
_ROWS_AT_ONCE = 10_000


def read_table(path: Path, text: Iterable[str] = ()) -> pd.DataFrame:
    kinds = dict.fromkeys([*_TEXT, *text], str)
    table = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""])
    for column in table.select_dtypes("str"):
        table[column] = table[column].str.replace(f"^'({_FORMULA})", r"\1", regex=True)
    return table


def write_table(table: pd.DataFrame, path: Path) -> None:
    table = table.infer_objects()
    for column in table.select_dtypes("str"):
        # Keys repeat, so each text is judged once.
        texts = table[column].drop_duplicates()
        risky = texts[texts.str.match(_FORMULA) & pd.to_numeric(texts, errors="coerce").isna()]
        if not risky.empty:
            table[column] = table[column].mask(table[column].isin(risky), "'" + table[column])
    for column in table.select_dtypes("float"):
        if column in _COUNTS and (table[column].dropna() % 1 == 0).all():
            table[column] = table[column].astype("Int64")
    with path.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, len(table) + 1, _ROWS_AT_ONCE):
            # Python prints a float's digits in two thirds of numpy's time.
            rows = table[start : start + _ROWS_AT_ONCE].astype(object)
            rows.to_csv(file, header=not start, index=False, lineterminator="\n")


def read_tables(paths: list[Path]) -> dict[str, pd.DataFrame]:
    """By name. A study's further tables are `measures/STUDY` and `differences/STUDY`."""
    further = ("measures", "differences")
    return {
        f"{path.parent.name}/" * (path.parent.name in further) + path.stem: _read_own(path)
        for path in paths
    }


def _read_own(path: Path) -> pd.DataFrame:
    """A scenario may be called `01` or `1.10`. That is text, as we would not write a number so."""
    table = read_table(path)
    # The varied keys come first. Those that were taken for numbers are read again, as text.
    first = itertools.takewhile(lambda key: key not in ("n", "criterion"), table)
    keys = [key for key in first if table[key].dtype != "str" and table[key].notna().all()]
    typed = read_table(path, keys) if keys else table
    return table.assign(**{k: typed[k] for k in keys if not table[k].astype(str).equals(typed[k])})
