"""The measures that a ledger can name. Each gives an estimate for every cell that it covers.

A measure that is simulated shares its error probability `alpha` among its cells (Bonferroni), so
its intervals hold together whatever data sets the cells have in common.
"""

import functools
import inspect
import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ConfigDict, ValidationError, validate_call

from selrate.audit import equations, observed, theory
from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.ledger import Measure
from selrate.audit.verdicts import DIFFERS, UNDETERMINED, Estimate
from selrate.model.expressions import evaluate
from selrate.model.schema import close_to
from selrate.support.errors import InputError


def measure(evidence: Evidence, alpha: float, how: Measure) -> list[Estimate]:
    arguments = dict(how)
    if (kind := str(arguments.pop("kind", ""))) not in MEASURES:
        raise InputError(f"unknown measure {kind!r}: {close_to(kind, MEASURES)}")
    wanted = inspect.signature(MEASURES[kind]).parameters
    context = {"evidence": evidence, "alpha": alpha}
    try:
        estimates = _validating(kind)(
            **{k: v for k, v in context.items() if k in wanted}, **arguments
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{kind}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    if not estimates or any(math.isnan(estimate.value) for estimate in estimates):
        raise NoEvidence("This run gives no value for it.")
    return estimates


@functools.cache
def _validating(kind: str) -> Callable[..., list[Estimate]]:
    config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
    return validate_call(config=config)(MEASURES[kind])


def formula(
    evidence: Evidence, alpha: float, of: str, let: dict[str, Measure] | None = None
) -> list[Estimate]:
    """A formula in other measures, cell by cell. It must be monotone in each that is simulated."""
    terms = {
        name: measure(evidence, alpha / len(let or ()), how) for name, how in (let or {}).items()
    }
    if len({len(cells) for cells in terms.values()}) > 1:
        raise NoEvidence("Its terms cover different cells in this run.")
    cells = zip(*terms.values(), strict=True) if terms else [()]
    return [_combined(of, dict(zip(terms, cell, strict=True))) for cell in cells]


def _combined(expression: str, terms: dict[str, Estimate]) -> Estimate:
    value = float(evaluate(expression, **{name: term.value for name, term in terms.items()}))
    corners = np.array(list(itertools.product(*((t.low, t.high) for t in terms.values()))))
    ends = evaluate(expression, **dict(zip(terms, corners.T, strict=True)))
    first = next(iter(terms.values()), Estimate.exact(value))
    return replace(first, value=value, low=float(ends.min()), high=float(ends.max()))


def differing(evidence: Evidence, rows: str) -> list[Estimate]:
    """How many of some earlier rows differ. The interval takes in those that are undetermined."""
    verdicts = [row.verdict for row in evidence.rows(rows)]
    count, unknown = verdicts.count(DIFFERS), verdicts.count(UNDETERMINED)
    return [Estimate(count, count, count + unknown, f"the {len(verdicts)} rows {rows}")]


_ALL: list[Callable[..., Any]] = [
    formula,
    differing,
    observed.rate,
    observed.value,
    observed.contrast,
    observed.misfit,
    observed.constant,
    equations.curve,
    equations.sample_size,
    equations.most_noise,
    equations.defined,
    equations.aic_limit,
    equations.tail,
    theory.dimension,
    theory.sizes,
    theory.grid_step,
    theory.exact_error,
    theory.null_error,
    theory.approximation_error,
    theory.logspline_as_normal,
]
MEASURES = {function.__name__.replace("_", "-"): function for function in _ALL}
