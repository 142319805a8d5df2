"""The rate formula, given only where a simulation shows that it is close."""

import math

from selrate.curves.of_study import beyond_formula, formula_of
from selrate.planning.sample_size.simulations import Simulations, worst_variance
from selrate.studies.criteria import Criterion
from selrate.studies.sharding import cost
from selrate.support.errors import InputError

TOLERANCE = 0.03
STANDARD_ERRORS = 3
CHECK_WORK = 2e10  # of the whole simulation, in the units of `sharding.cost`
# The simulation grows until it decides. Each look is a multiple of the fewest replicates that
# could accept the formula.
LOOKS = (2, 8, 32)

_INSTEAD = "use simulation (`method=` simulate)"


def checked_formula(simulations: Simulations, criterion: Criterion) -> float:
    """The formula's rate, if its gap from a simulation plus three standard errors is at most 0.03.

    The study has one n and one cell. Anything else is refused.
    """
    study = simulations.study
    n = study.n[0]
    if reason := beyond_formula(study, study.methods[0]):
        raise InputError(f"the formula does not cover {reason}; {_INSTEAD}")
    formula = formula_of(study, *study.cells[0])(criterion, n)
    if math.isnan(formula):
        raise InputError(
            "the formula has no value here, since the penalty falls as a model grows or nearly "
            f"all the information is in a few rows; {_INSTEAD}"
        )

    fewest = math.ceil((_allowance(formula, 1) / TOLERANCE) ** 2)
    affordable = int(CHECK_WORK / cost(study, n))
    for multiple in LOOKS:
        if affordable < fewest:
            break
        seen = simulations.run(n, min(multiple * fewest, affordable))
        gap = abs(seen.rate - formula)
        allowance = _allowance(seen.rate, seen.replicates)
        if gap + allowance <= TOLERANCE:
            return formula
        last_look = seen.replicates == LOOKS[-1] * fewest
        if gap - allowance > TOLERANCE or last_look:
            raise InputError(
                f"the formula may be more than {TOLERANCE} off here: it gives {formula:.3f}, and "
                f"{seen.replicates:,} simulated data sets give {seen.rate:.3f}; {_INSTEAD}"
            )
    raise InputError(
        f"the simulation that checks the formula would pass its limit of {CHECK_WORK:.0e} "
        f"operations; {_INSTEAD} with few `replicates=`. For a normal linear model, "
        "selrate.curves.formula.formula_rate gives the formula unchecked"
    )


def _allowance(rate: float, replicates: int) -> float:
    """Three standard errors, at the least favourable rate within the tolerance of this one.

    A simulated rate of 0 or 1 would otherwise have no error at all.
    """
    return STANDARD_ERRORS * math.sqrt(worst_variance(rate, TOLERANCE) / replicates)
