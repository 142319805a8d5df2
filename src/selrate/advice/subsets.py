"""The candidate models of a design, in the search's terms: groups, bit masks and penalties."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from selrate.advice.design import Design
from selrate.datasets.cells import name_key
from selrate.model.criteria import Criterion
from selrate.model.study import MAX_P, MAX_P_CV
from selrate.search.ranking import FORCED
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.errors import InputError


@dataclass(frozen=True)
class Subsets:
    """Every subset of the terms that are not kept, each with the intercept and the kept terms."""

    groups: Ints
    """Each design column's bit in a mask, or FORCED."""
    always: int
    """Parameters besides the columns' coefficients: the intercept, and σ² in a linear model."""
    penalty: Floats
    """By the number of design columns in a model, on the deviance scale."""

    @classmethod
    def of(cls, design: Design, family: str, criterion: Criterion) -> Self:
        free = [term.name for term in design.terms if not term.kept]
        _check_terms(len(free), family, criterion)
        # Bits go by name, so that the order of a file's columns cannot decide a tie.
        bit = {name: place for place, name in enumerate(sorted(free, key=name_key))}
        groups = np.array([bit.get(term.name, FORCED) for term in design.terms])[design.groups]
        always = 2 if family == "linear" else 1
        return cls(groups, always, _penalty(criterion, len(design.y), groups, always))

    @property
    def free(self) -> int:
        """How many terms may enter or leave."""
        return int(self.groups.max()) + 1

    def columns(self, mask: int) -> Flags:
        """Which design columns a model holds."""
        return np.array(
            [group == FORCED or bool(mask >> group & 1) for group in self.groups.tolist()]
        )


def _check_terms(free: int, family: str, criterion: Criterion) -> None:
    if criterion.cross_validates and family != "linear":
        raise InputError(f"--criterion cv is for --family linear, not {family}.")
    what, limit = ("cv", MAX_P_CV) if criterion.cross_validates else (family, MAX_P[family])
    if free > limit:
        raise InputError(
            f"There are {free} terms to choose among; the limit for {what} is {limit}. "
            "Settle some with --keep or --exclude."
        )


def _penalty(criterion: Criterion, n: int, groups: Ints, always: int) -> Floats:
    if criterion.cross_validates:
        return np.zeros(len(groups) + 1)
    parameters = always + np.arange(len(groups) + 1)
    encompassing = len(groups) + 1  # as in a study, RIC counts coefficients and not σ²
    fewest = int(parameters[np.count_nonzero(groups == FORCED)])
    if np.isposinf(criterion.weight(n, fewest, encompassing)):
        raise InputError(
            f"Too few rows: with {n}, {criterion.label} has no degrees of freedom left even for "
            f"the smallest model, of {fewest} parameters."
        )
    return criterion.penalty(n, parameters, encompassing)
