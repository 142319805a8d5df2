"""The candidate models of a design. A model is a flag for each term.

A search starts from the fit of its largest model, which collinear columns would spoil. So the
candidates are split into parts: those without some collinear term, and those with it. In the
second, that term is projected out of the others, which leaves the same models on well-conditioned
columns. A full set of dummies and year, year², year³ are both searched exactly in this way.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from selrate.datasets.cells import name_key
from selrate.families import Family
from selrate.search.masks import FORCED
from selrate.selection.design import Design
from selrate.selection.design.collinearity import triangular_factor
from selrate.studies.criteria import Criterion
from selrate.studies.methods import Method
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.errors import InputError
from selrate.support.rank import EXACT

# A search squares the condition number. The second is accepted if the first needs too many parts.
_CONDITIONS = (1e4, 1e6)
_SPLITTING_WORK = 2e9
_MOST_PARTS = (32, 2_000)  # that work allows a number in this range


@dataclass(frozen=True)
class Part:
    """The models that hold the `forced` terms and any of the `free` ones."""

    forced: Flags
    free: Ints
    """The term of each of the search's groups."""
    columns: Flags
    """Those of the design that these terms have."""
    groups: Ints
    """Each of those columns' group, or FORCED."""
    requires: Flags | None
    """Among the groups."""
    basis: Floats | None
    """Takes the design's columns to those that the search sees; None if they are the same."""

    def transformed(self, x: Floats) -> Floats:
        """The search's columns, given the design's along the last axis."""
        return x if self.basis is None else x @ self.basis

    def models(self, groups: Flags) -> Flags:
        """From flags for the groups to flags for the terms."""
        models = np.empty((*groups.shape[:-1], len(self.forced)), bool)
        models[...] = self.forced
        models[..., self.free] = groups
        return models

    def holds(self, models: Flags) -> Flags:
        return (self.models(models[..., self.free]) == models).all(axis=-1)

    def every_model(self) -> Flags:
        bits = np.arange(len(self.free))
        groups = np.arange(2 ** len(bits))[:, None] >> bits & 1 == 1
        if self.requires is not None:
            groups = groups[~(groups @ self.requires & ~groups).any(axis=1)]
        return self.models(groups)


class Subsets:
    """Every subset of the terms that holds the kept ones, and each interaction's main effects."""

    def __init__(self, design: Design, method: Method) -> None:
        self.design = design
        self.method = method
        # A search that p-values or folds stop has no use for a criterion, but its refits take one.
        scored = method.is_exact or not method.cross_validates
        self.criterion = (method.criterion if scored else None) or Criterion.parse("bic")
        terms = design.terms
        self.kept = np.array([term.kept for term in terms])
        self.free = len(terms) - int(self.kept.sum())
        self.requires = None
        if any(term.requires for term in terms):
            self.requires = np.array([[u.name in t.requires for u in terms] for t in terms])
        # Groups go by name, so that the order of a file's columns cannot decide a tie.
        keys = [name_key(term.name) for term in terms]
        self.by_name = np.array(sorted(range(len(terms)), key=keys.__getitem__))
        self.cases = design.weights if design.family.response in ("ordered", "unordered") else None
        """Weights that count identical observations, as they do in `polr` and `multinom`."""
        self.n = len(design.y) if self.cases is None else float(self.cases.sum())
        if self.cases is not None and self.n < len(design.groups) + 2:
            raise InputError(
                f"In the {design.family.name} family `weights=` count cases, and these add up to "
                f"only {self.n:.3g}. Scale them so that their sum is the sample's size."
            )
        self.penalty = self.penalty_of(design.family)
        self.parts = self._parts()

    def penalty_of(self, family: Family) -> Floats:
        """By the number of design columns in a model, on the deviance scale."""
        design = self.design
        criterion = self.criterion
        sizes = np.arange(len(design.groups) + 1)
        if criterion.cross_validates:
            return np.zeros(len(sizes))
        parameters = family.parameters(sizes, True)
        kept = int(self.kept[design.groups].sum())
        # As in a study, RIC counts coefficients and not σ².
        encompassing = family.linear_predictors * (len(sizes) - len(design.dummy_sets))
        try:
            penalty = criterion.penalty(self.n, parameters, encompassing, kept)
        except InputError:
            if not np.isposinf(criterion.weight(self.n, parameters, encompassing, kept)).all():
                raise
            penalty = np.full(len(sizes), np.inf)
        if penalty[kept] == np.inf:
            raise InputError(
                f"Too few rows: with {self.n:g}, {criterion.label} has no degrees of freedom left "
                f"even for the smallest model, of {parameters[kept]} parameters."
            )
        return penalty

    def names(self, model: Flags) -> list[str]:
        return [self.design.terms[term].name for term in np.flatnonzero(model)]

    def largest(self) -> Flags:
        """The model of all the terms, less a baseline from each full set of dummies."""
        models = (part.models(np.ones(len(part.free), bool)) for part in self.parts)
        return max(models, key=lambda model: (model.sum(), (~model).tolist()))

    def _parts(self) -> list[Part]:
        if self.design.inverse_root is not None:
            return [self._part(self.kept, ~self.kept, None)]
        most = int(np.clip(_SPLITTING_WORK / len(self.design.groups) ** 3, *_MOST_PARTS))
        for condition in _CONDITIONS:
            found = self._split(self.kept, ~self.kept, condition)
            if 0 < len(parts := list(itertools.islice(found, most + 1))) <= most:
                return parts
        raise InputError(
            "Too many of the predictors are collinear, or nearly so, to rank the models. Leave "
            "some out with `exclude=`, such as one from each full set of dummies."
        )

    def _split(self, forced: Flags, free: Flags, condition: float) -> Iterator[Part]:
        """Well-conditioned parts that together have the models with these forced and free terms."""
        groups = self.design.groups
        root = self.design.root[:, :-1] / np.sqrt(len(self.design.y))
        basis = np.eye(len(groups))
        held = forced[groups]

        # 1. Make the forced columns orthonormal, and then what each free term adds to them.
        if not _orthonormalise(basis, held, root):
            return  # the forced terms are dependent, so there is no such model
        culprit = None
        for term in np.flatnonzero(free):
            own = groups == term
            basis[:, own] -= basis[:, held] @ ((root @ basis[:, held]).T @ root[:, own])
            if not _orthonormalise(basis, own, root):
                culprit = term

        # 2. If each adds something but together they are collinear, blame the most involved.
        if culprit is None and free.any():
            _, singular, directions = np.linalg.svd(root @ basis[:, free[groups]])
            if singular[0] > condition * singular[-1]:
                culprit = groups[free[groups]][np.abs(directions[-1]).argmax()]
        if culprit is None:
            yield self._part(forced, free, basis[:, (forced | free)[groups]])
            return

        # 3. Split on that term: the models without it, and those with it.
        alone = np.arange(len(free)) == culprit
        needed = needing = alone
        if self.requires is not None:
            needed = alone | self.requires[culprit]
            needing = alone | self.requires[:, culprit]
        yield from self._split(forced, free & ~needing, condition)
        yield from self._split(forced | needed, free & ~needed, condition)

    def _part(self, forced: Flags, free: Flags, basis: Floats | None) -> Part:
        terms = self.by_name[free[self.by_name]]
        design = self.design
        group = np.full(len(free), FORCED)
        group[terms] = np.arange(len(terms))
        columns = (forced | free)[design.groups]
        requires = None if self.requires is None else self.requires[np.ix_(terms, terms)]
        return Part(forced, terms, columns, group[design.groups[columns]], requires, basis)


def _orthonormalise(basis: Floats, columns: Flags, root: Floats) -> bool:
    """Change these columns of the basis so that X @ them is orthonormal. False if it cannot be."""
    triangle = triangular_factor(root @ basis[:, columns])
    independent = np.abs(triangle.diagonal()).min(initial=1) > EXACT
    if independent:
        basis[:, columns] = basis[:, columns] @ np.linalg.inv(triangle)
    return independent
