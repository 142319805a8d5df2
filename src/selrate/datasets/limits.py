"""How large a table may be. Within these limits memory stays under 1 GB."""

from selrate.support.errors import InputError
from selrate.support.limits import (
    MAX_CELLS,
    MAX_DESIGN_COLUMNS,
    MAX_FILE_BYTES,
    MAX_FILE_COLUMNS,
    MAX_ROWS,
)


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file holds more than {MAX_FILE_BYTES / 1e6:,.0f} MB, which is the limit. "
            "Save fewer rows or columns."
        )


def check_table_size(rows: int, columns: int) -> None:
    """Refuse a table, or the part of it read so far, that is too large to hold."""
    if rows > MAX_ROWS or columns > MAX_FILE_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The data have {columns:,} columns and at least {rows:,} rows; the limits are "
            f"{MAX_ROWS:,} rows, {MAX_FILE_COLUMNS:,} columns and {MAX_CELLS:,} cells. "
            "Use fewer rows or columns."
        )


def most_rows(columns: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // columns)


def check_design_size(rows: int, columns: int) -> None:
    """Refuse a design matrix that is too large, counting a column for each factor contrast."""
    if columns > MAX_DESIGN_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"With factors expanded there are at least {columns:,} columns of {rows:,} rows; the "
            f"limits are {MAX_DESIGN_COLUMNS} columns and {MAX_CELLS:,} cells. Leave some out with "
            "`exclude=`."
        )
