"""The candidate models of a design. A model is a flag for each term.

A search starts from the fit of its largest model, which collinear columns would spoil. So the
candidates are split into parts: those without some collinear term, and those with it. In the
second, that term is projected out of the others, which leaves the same models on well-conditioned
columns. A full set of dummies and year, year², year³ are both searched exactly in this way.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selrate.datasets.cells import name_key
from selrate.families import Family
from selrate.search.masks import FORCED, unpack
from selrate.selection.design import Design
from selrate.selection.design.collinearity import triangular_factor
from selrate.selection.limits import check_size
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
    owners: Ints
    """The term of each of the search's columns."""
    groups: Ints
    """The group of each, or FORCED."""
    requires: Flags
    """Among the groups."""
    basis: Floats
    """The search's columns are the design's times this."""

    def models(self, groups: np.ndarray) -> np.ndarray:
        """From flags, or shares, for the groups to those for the terms."""
        models = np.empty((*groups.shape[:-1], len(self.forced)), groups.dtype)
        models[...] = self.forced
        models[..., self.free] = groups
        return models

    def holds(self, models: Flags) -> Flags:
        return (self.models(models[..., self.free]) == models).all(axis=-1)


class Subsets:
    """Every subset of the terms that holds the kept ones, and each interaction's main effects."""

    def __init__(self, design: Design, method: Method) -> None:
        self.design = design
        self.family = design.family
        self.method = method
        # A search that p-values or folds stop has no use for a criterion, but its refits take one.
        scored = method.is_exact or not method.cross_validates
        self.criterion = (method.criterion if scored else None) or Criterion.parse("bic")
        terms = design.terms
        self.kept = np.array([term.kept for term in terms])
        self.free = sum(not term.kept for term in terms)
        check_size(design, method, self.free)
        names = [term.name for term in terms]
        self.requires = np.zeros((len(terms), len(terms)), bool)
        for needs, term in zip(self.requires, terms, strict=True):
            if term.requires:
                needs[:] = [name in term.requires for name in names]
        # Groups go by name, so that the order of a file's columns cannot decide a tie.
        self.by_name = np.argsort(list(map(name_key, names)), kind="stable")
        self.counts_cases = design.is_weighted and self.family.categories > 0
        """Whether weights count identical observations, as they do in `polr` and `multinom`."""
        self.n = design.weights.sum() if self.counts_cases else len(design.y)
        if self.n < len(design.groups) + 2:  # the design has checked the rows
            raise InputError(
                f"In the {self.family.name} family `weights=` count cases, and these add up to "
                f"only {self.n:.3g}. Scale them so that their sum is the sample's size."
            )
        self.penalty = self.penalty_of(self.family)
        self.parts = self._parts()

    def penalty_of(self, family: Family) -> Floats:
        """By the number of design columns in a model, on the deviance scale."""
        design = self.design
        criterion = self.criterion
        sizes = np.arange(len(design.groups) + 1)
        if criterion.cross_validates:
            return np.zeros(len(sizes))
        parameters = family.parameters(sizes, True)
        kept = self.kept[design.groups].sum()
        # As in a study, RIC counts coefficients and not σ².
        encompassing = family.linear_predictors * (len(sizes) - len(design.dummy_sets))
        if criterion.weight(self.n, parameters, encompassing, kept)[kept] == np.inf:
            raise InputError(
                f"Too few rows: with {self.n:g}, {criterion.label} has no degrees of freedom left "
                f"even for the smallest model, of {parameters[kept]} parameters."
            )
        return criterion.penalty(self.n, parameters, encompassing, kept)

    def names(self, model: Iterable[bool]) -> list[str]:
        return [term.name for term in itertools.compress(self.design.terms, model)]

    def every_model(self) -> Flags:
        found = []
        for part in self.parts:
            count = len(part.free)
            groups = unpack(np.arange(2**count)[:, None], count)
            lacks_main_effect = (groups @ part.requires & ~groups).any(axis=1)
            found.append(part.models(groups[~lacks_main_effect]))
        return np.concatenate(found)

    @cached_property
    def largest(self) -> Flags:
        """The model of all the terms, less a baseline from each full set of dummies."""
        models = (part.models(np.ones(len(part.free), bool)) for part in self.parts)
        return max(models, key=lambda model: (model.sum(), (~model).tolist()))

    def _parts(self) -> list[Part]:
        columns = len(self.design.groups)
        if not self.design.is_collinear:
            return [self._part(self.kept, ~self.kept, np.eye(columns))]
        most = int(np.clip(_SPLITTING_WORK / columns**3, *_MOST_PARTS))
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
        needed = alone | self.requires[culprit]
        needing = alone | self.requires[:, culprit]
        yield from self._split(forced, free & ~needing, condition)
        yield from self._split(forced | needed, free & ~needed, condition)

    def _part(self, forced: Flags, free: Flags, basis: Floats) -> Part:
        terms = self.by_name[free[self.by_name]]
        group = np.full(len(free), FORCED)
        group[terms] = np.arange(len(terms))
        groups = self.design.groups
        owners = groups[(forced | free)[groups]]
        return Part(forced, terms, owners, group[owners], self.requires[terms][:, terms], basis)


def _orthonormalise(basis: Floats, columns: Flags, root: Floats) -> bool:
    """Change these columns of the basis so that X @ them is orthonormal. False if it cannot be."""
    triangle = triangular_factor(root @ basis[:, columns])
    independent = np.abs(triangle.diagonal()).min(initial=1) > EXACT
    if independent:
        basis[:, columns] = basis[:, columns] @ np.linalg.inv(triangle)
    return independent
