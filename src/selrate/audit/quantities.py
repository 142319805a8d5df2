"""The quantities that a ledger's `measure` can name. Each gives a value for every cell it covers.

One that is exact and has one cell gives a plain number. One that is simulated shares its error
probability `alpha` among its cells (Bonferroni), so its intervals hold together whatever data sets
the cells have in common.
"""

import inspect
import itertools
import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import ConfigDict, ValidationError, validate_call

from selrate.audit import observed
from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.ledger import MeasureSpec
from selrate.audit.papers import chaurasia, chaurasia_tables, joo
from selrate.audit.verdicts import DIFFERS, EXACT, PROOF, SIMULATION, UNDETERMINED, Computed
from selrate.studies.expressions import evaluate
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.schema import describe
from selrate.support.where import NoRows, Where, rows_where
from selrate.support.wording import close_to


def compute(evidence: Evidence, alpha: float, how: MeasureSpec) -> list[Computed]:
    """Call the function that `kind` names with the other keys, which its annotations validate."""
    arguments = dict(how)
    kind = str(arguments.pop("kind", ""))
    if kind not in QUANTITIES:
        raise InputError(f"unknown measure {kind!r}: {close_to(kind, QUANTITIES)}")
    # A quantity that reads no table takes no evidence, and an exact one no alpha.
    wanted = inspect.signature(QUANTITIES[kind]).parameters
    context = {"evidence": evidence, "alpha": alpha}
    taken = {name: value for name, value in context.items() if name in wanted}
    try:
        cells = QUANTITIES[kind](**taken | arguments)
    except ValidationError as error:
        raise InputError(f"{kind}: {describe(error)}") from None
    if not isinstance(cells, list):
        numbers = [key for key in arguments if isinstance(arguments[key], Real)]
        cells = [Computed.exact(cells, observed.in_words(arguments, numbers))]
    if not cells or any(math.isnan(cell.value) for cell in cells):
        raise NoEvidence("This run gives no value for it.")
    return cells


def formula(
    evidence: Evidence, alpha: float, of: str, let: dict[str, MeasureSpec] | None = None
) -> list[Computed] | Floats:
    """A formula in other measures, cell by cell. It must be monotone in each that is simulated."""
    if not let:
        return evaluate(of)
    terms = {name: compute(evidence, alpha / len(let), how) for name, how in let.items()}
    if len({len(cells) for cells in terms.values()}) > 1:
        raise NoEvidence("Its terms cover different cells in this run.")
    cells = zip(*terms.values(), strict=True)
    return [_combined(of, dict(zip(terms, cell, strict=True))) for cell in cells]


def _combined(expression: str, terms: dict[str, Computed]) -> Computed:
    value = float(evaluate(expression, **{name: term.value for name, term in terms.items()}))
    # A monotone function has its extremes at corners of the box of the terms' intervals.
    corners = np.array(list(itertools.product(*((t.low, t.high) for t in terms.values()))))
    ends = evaluate(expression, **dict(zip(terms, corners.T, strict=True)))
    # The first simulated term, if there is one, says where it was computed and from how much.
    first = max(terms.values(), key=lambda term: term.replicates > 0)
    return first._replace(value=value, low=ends.min(), high=ends.max(), is_bound=False)


def differing(evidence: Evidence, rows: str) -> list[Computed]:
    """How many of some earlier rows differ. The interval takes in those that are undetermined.

    That some differ is as sure as the surest of them; that none does, as the least sure of all.
    """
    found = evidence.rows(rows)
    failing = [row.basis for row in found if row.verdict == DIFFERS]
    count = len(failing)
    unknown = sum(row.verdict == UNDETERMINED for row in found)
    if failing:
        basis = min(failing, key=[PROOF, EXACT, SIMULATION].index)
    else:
        basis = SIMULATION if any(row.basis == SIMULATION for row in found) else EXACT
    return [Computed(count, count, count + unknown, f"the {len(found)} rows {rows}", basis=basis)]


def over_rows(
    evidence: Evidence,
    rows: str,
    where: Where | None = None,
    take: Literal["count", "min", "median", "max"] = "count",
    column: Literal["published", "computed", "shortfall", "tolerance", "z"] = "computed",
) -> float:
    """A summary of the earlier rows that have these values in the audit's own columns."""
    found = pd.DataFrame(evidence.rows(rows))
    try:
        values = found[column].iloc[rows_where(found, where or {}, "the audit")]
    except NoRows:
        values = pd.Series()
    return len(values) if take == "count" else values.agg(take)


_ALL: list[Callable[..., Any]] = [
    *(formula, differing, over_rows, observed.rate, observed.value, observed.contrast),
    *chaurasia.QUANTITIES,
    chaurasia_tables.least_size,
    *joo.QUANTITIES,
]
_VALIDATED = validate_call(
    config=ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True, defer_build=True)
)
QUANTITIES = {function.__name__.replace("_", "-"): _VALIDATED(function) for function in _ALL}
