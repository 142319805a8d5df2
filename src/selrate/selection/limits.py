"""How large a selection may be. Work counts passes over one value, a few billion a second."""

from selrate.selection.design import Design
from selrate.studies.methods import Method
from selrate.support.errors import InputError
from selrate.support.limits import (
    MAX_CATEGORY_VALUES,
    MAX_CV_TERMS,
    MAX_GLM_TERMS,
    MAX_LINEAR_TERMS,
    MAX_PARAMETERS,
)

USUAL_WORK = 1e10  # what a bootstrap or a simulation of default length aims at
MOST_WORK = 6e10  # and where it stops


def check_size(design: Design, method: Method, free: int) -> None:
    """Refuse what no search here can take. `free` terms are not kept."""
    family = design.family
    criterion = method.criterion
    if criterion and criterion.linear_only and not family.least_squares:
        raise InputError(
            f"`criterion=` {criterion.name} is for the linear family, not {family.name}."
        )
    what = family.name
    limit = MAX_LINEAR_TERMS if family.least_squares else MAX_GLM_TERMS
    if method.cross_validates:
        what = "cv"
        limit = MAX_CV_TERMS
    if method.is_exact and free > limit:
        raise InputError(
            f"There are {free} terms to choose among; the limit for {what} is {limit}. "
            "Settle some with `keep=` or `exclude=`, or use another `search=`."
        )
    rows, columns = design.x.shape
    categories = len(design.categories)
    if (parameters := family.parameters(columns, True)) > MAX_PARAMETERS:
        raise InputError(
            f"The full model has {parameters:,} parameters; the limit is "
            f"{MAX_PARAMETERS}. Merge categories, or leave columns out with `exclude=`."
        )
    if rows > (most := MAX_CATEGORY_VALUES // (categories + 3) ** 2):
        raise InputError(
            f"With {categories} categories the limit is {most:,} rows, and there are {rows:,}."
        )
