"""How large a problem may be. Within these limits memory stays under 1 GB."""

from selrate.support.errors import InputError

MAX_FILE_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_CELLS = 8_000_000
MAX_FILE_COLUMNS = 2_000
MAX_DESIGN_COLUMNS = 200


# Work is counted in passes over one value, of which a core makes a few billion a second.
MAX_SEARCH_WORK = 1e10
DEFAULT_RELIABILITY_WORK = 3e10
MAX_RELIABILITY_WORK = 1e13
# How much a branch and bound prunes cannot be known beforehand. Past this it is given up.
ABANDON_WORK = 1.5e11
TOO_HARD = (
    "So many models are nearly as good as the best that an exact search would take minutes. "
    "Settle some terms with --keep or --exclude."
)


def check_table_size(rows: int, columns: int) -> None:
    """Refuse a table, or the part of it read so far, that is too large to hold."""
    if rows > MAX_ROWS or columns > MAX_FILE_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The data have {columns:,} columns and at least {rows:,} rows; the limits are "
            f"{MAX_ROWS:,} rows, {MAX_FILE_COLUMNS:,} columns and {MAX_CELLS:,} cells. "
            "Use fewer rows or columns."
        )


def check_design_size(rows: int, columns: int) -> None:
    """Refuse a design matrix that is too large, counting a column for each factor contrast."""
    if columns > MAX_DESIGN_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"With factors expanded there are {columns:,} columns of {rows:,} rows; the limits are "
            f"{MAX_DESIGN_COLUMNS} columns and {MAX_CELLS:,} cells. Leave some out with --exclude."
        )
