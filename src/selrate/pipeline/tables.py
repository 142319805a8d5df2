"""The workflow's CSV files. Numbers keep every digit, and only an empty cell is missing."""

from pathlib import Path

import pandas as pd

_TEXT = dict.fromkeys(("truth", "mean", "criterion", "candidate", "setting", "text"), str)
# A spreadsheet takes a cell that starts so for a formula; an apostrophe keeps it text.
_FORMULA = r"[=+@\t\r-]"


def read_table(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=_TEXT, keep_default_na=False, na_values=[""])
    for column in table.select_dtypes("str"):
        table[column] = table[column].str.replace(f"^'(?={_FORMULA})", "", regex=True)
    return table


def write_table(table: pd.DataFrame, path: Path) -> None:
    table = table.infer_objects()
    for column in table.select_dtypes("str"):
        risky = (
            table[column].str.match(_FORMULA) & pd.to_numeric(table[column], errors="coerce").isna()
        )
        table[column] = table[column].mask(risky, "'" + table[column])
    for column in table.select_dtypes("float"):
        if (table[column].dropna() % 1 == 0).all() and column in (
            "n",
            "published_n",
            "replicates",
            "failed",
        ):
            table[column] = table[column].astype("Int64")
    table.to_csv(path, index=False, lineterminator="\n")


def read_tables(paths: list[Path]) -> dict[str, pd.DataFrame]:
    """By name. A study's further tables are `measures/STUDY` and `differences/STUDY`."""
    further = ("measures", "differences")
    return {
        f"{path.parent.name}/" * (path.parent.name in further) + path.stem: read_table(path)
        for path in paths
    }
