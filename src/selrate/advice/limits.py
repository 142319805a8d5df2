"""How much work `select` may do, in passes over one value: a few billion a second."""

MAX_SEARCH_WORK = 1e10
DEFAULT_RELIABILITY_WORK = 3e10
MAX_RELIABILITY_WORK = 1e13
# How much a branch and bound prunes cannot be known beforehand. Past this it is given up.
ABANDON_WORK = 1.5e11
TOO_HARD = (
    "So many models are nearly as good as the best that an exact search would take minutes. "
    "Settle some terms with `keep=` or `exclude=`."
)
