"""How large a selection may be. Work counts passes over one value, a few billion a second."""

from selrate.families import MAX_TERMS
from selrate.selection.design import Design
from selrate.studies.methods import Method
from selrate.support.errors import InputError

MAX_LINEAR_TERMS = 250
MAX_CV_TERMS = 12
MAX_COEFFICIENTS = 600
MAX_ROW_VALUES = 40_000_000  # a fit keeps a vector for each pair of categories
MAX_RUNNERS_UP = 100
MAX_RESAMPLES = 20_000
MAX_REPLICATES = 1_000_000

WORK_LIMIT = 1e11  # of one search, unless the user says otherwise
USUAL_WORK = 1e10  # what a bootstrap or a simulation of default length aims at
MOST_WORK = 6e10  # and where it stops


def check_size(design: Design, method: Method) -> None:
    """Refuse what no search here can take."""
    family = design.family
    criterion = method.criterion
    if criterion and criterion.linear_only and not family.least_squares:
        raise InputError(
            f"`criterion=` {criterion.name} is for the linear family, not {family.name}."
        )
    what = family.name
    limit = MAX_LINEAR_TERMS if family.least_squares else MAX_TERMS
    if method.cross_validates:
        what = "cv"
        limit = MAX_CV_TERMS
    free = sum(not term.kept for term in design.terms)
    if method.is_exact and free > limit:
        raise InputError(
            f"There are {free} terms to choose among; the limit for {what} is {limit}. "
            "Settle some with `keep=` or `exclude=`, or use another `search=`."
        )
    rows, columns = design.x.shape
    categories = len(design.categories)
    if family.parameters(columns, True) > MAX_COEFFICIENTS:
        raise InputError(
            f"The full model has {family.parameters(columns, True):,} parameters; the limit is "
            f"{MAX_COEFFICIENTS}. Merge categories, or leave columns out with `exclude=`."
        )
    if rows > (most := MAX_ROW_VALUES // (categories + 3) ** 2):
        raise InputError(
            f"With {categories} categories the limit is {most:,} rows, and there are {rows:,}."
        )
