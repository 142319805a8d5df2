"""What a method is given, and what it returns."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from selrate.families import Family
from selrate.generate.data import Block
from selrate.search.linear.regression import FullFit, leading_rss, regress
from selrate.search.masks import pack, unpack
from selrate.search.ranking import Ranking
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.errors import InputError
from selrate.support.lazy import lazy

_ROUNDING = 1e-12  # a column whose values differ by less, relative to their size, is constant


@dataclass(frozen=True)
class Selections:
    """What a method picked in each data set of a batch. Arrays have a row a data set."""

    packed: Keys
    """The selected predictors, kept ones included, as bits; see `of` and `selected`."""
    coefficients: Floats | None = None
    """One for each column, if they are not the refitted model's. A row of NaN is refitted."""
    intercept: Floats | None = None
    """With `coefficients`. Where it is lacking or NaN, it is fitted given them."""
    failures: Mapping[int, str] = field(default_factory=dict)
    """Why the method failed, by row. What else it returns for those rows is ignored."""
    separated: Flags | None = None
    """Where a fit had no finite estimate."""
    boundary: Flags | None = None
    """Where a category was empty, or a dispersion was estimated on the edge of its range."""
    predictors: int | None = None
    """How many flags were packed."""

    @classmethod
    def of(
        cls,
        selected: Flags,
        *,
        coefficients: Floats | None = None,
        intercept: Floats | None = None,
        failures: Mapping[int, str] | None = None,
        separated: Flags | None = None,
        boundary: Flags | None = None,
    ) -> Self:
        """From flags, shaped data sets × predictors.

        Examples
        --------
        >>> Selections.of(np.array([[True, False, True]])).selected(3).tolist()
        [[True, False, True]]
        """
        packed = pack(selected)
        p = np.shape(selected)[-1]
        return cls(packed, coefficients, intercept, failures or {}, separated, boundary, p)

    def selected(self, p: int) -> Flags:
        return unpack(self.packed, p)


@dataclass(frozen=True)
class Model:
    """What the data sets of a batch have in common: the candidates, and the truth."""

    family: Family
    n: int
    predictors: Ints
    """Each column's predictor, from 0. Only a nominal predictor has several columns."""
    kept: Flags
    """The predictors that every candidate holds."""
    has_intercept: bool
    """Every candidate then estimates one, which is not among the columns."""
    has_constant: bool
    """Has every candidate an intercept, or thresholds in its place?"""
    nested: bool
    beta: Floats
    """The true coefficient of each column."""
    intercept: Floats
    """The true one. A multinomial model may have several; an ordinal one's are −thresholds."""
    penalty: Callable[..., Floats]
    """A criterion's penalty, on the deviance scale, for a model of 0, 1, … columns. With
    `family=`, that of a data set that lacks some categories."""
    centres: Floats
    """What a GLM's fit takes off each column, and its intercept or thresholds make up for.

    A user's column may lie far from zero, as a year does. It is then so like the column of ones
    that rounding hides a separation. Its centre is the point of its range that is nearest zero,
    so that neither an outlier nor a row that is not used can move the other rows further away.
    """

    work_limit: float = np.inf
    """The operations after which an exact search is refused."""
    may_be_singular: bool = True
    """Can a data set's columns be dependent?"""

    @classmethod
    def of(cls, study: SubsetStudy, p: int, truth: int) -> Self:
        """One cell of the study, at its first n."""
        family = study.response_family
        intercept = np.asarray(study.intercept or 0.0)
        columns = study.column_count(p)
        centres = np.zeros(columns)
        if study.x and study.has_constant:
            x = study.x.columns[:columns]
            centres = centres.clip(x.min(axis=1), x.max(axis=1))
        model = cls(
            family,
            study.n[0],
            study.column_predictors[:columns],
            study.kept(p),
            study.has_intercept,
            study.has_constant,
            study.candidates == "nested",
            study.coefficients(p, truth),
            -np.array(getattr(family, "thresholds", ())) if family.has_thresholds else intercept,
            partial(study.penalty, n=study.n[0], p=p),
            centres,
            study.work_limit,
            study.may_be_singular or study.fixed_design,
        )
        _ = model.groups, model.packed_truth, model._packed_kept, model.leading
        return model

    def at(self, n: int, penalty: Callable[..., Floats]) -> Self:
        """At another n, with all that has been worked out."""
        model = copy.copy(self)
        model.__dict__.update(n=n, penalty=penalty)
        return model

    @property
    def p(self) -> int:
        return len(self.kept)

    @lazy
    def groups(self) -> Ints:
        """As the exact searches take them: each column's predictor, or −1 if that is kept."""
        return np.where(self.kept[self.predictors], -1, self.predictors)

    @lazy
    def effects(self) -> Flags:
        """The predictors with an effect."""
        return np.bincount(self.predictors, np.atleast_2d(self.beta).any(axis=0)) > 0

    @lazy
    def truth(self) -> Flags:
        """The predictors of the correct model: those with an effect, and the kept ones."""
        return self.kept | self.effects

    @lazy
    def packed_truth(self) -> Keys:
        return pack(self.truth)

    @lazy
    def _packed_kept(self) -> Keys:
        return pack(self.kept)

    def about_centres(self, x: Floats) -> Floats:
        """x is shaped … × columns × n. Drawn predictors are spared the copy."""
        return x - self.centres[:, None] if self.centres.any() else x

    def with_kept(self, packed: Keys) -> Keys:
        """An exact search's models, whose bits are only of the predictors that it could drop."""
        if lacking := len(self._packed_kept) - packed.shape[-1]:
            packed = np.pad(packed, [(0, 0)] * (packed.ndim - 1) + [(0, lacking)])
        return packed | self._packed_kept

    def best_in(self, ranking: Ranking, label: str) -> Keys:
        """The first model of each of an exact search's rankings, with the kept predictors.

        It stops if a search ran out of work: counting that as a failure would bias the rate.
        """
        if ranking.exhausted.any():
            raise InputError(
                f"the exact search by {label} at n = {self.n}, p = {self.p} met its work "
                f"limit of {self.work_limit:g} operations in one data set. Raise `work_limit=`, or "
                "use fewer predictors, a stronger penalty, or a stepwise search or the lasso"
            )
        return self.with_kept(ranking.packed[..., 0, :])

    @property
    def takes_intercept(self) -> bool:
        """Is an intercept among the estimates? An ordinal model's thresholds take its place."""
        return self.family.fits_intercept(self.has_intercept)

    @lazy
    def leading(self) -> int:
        """The number of columns up to the correct model's last."""
        return len(np.trim_zeros(self.truth[self.predictors], "b"))


class DataSets:
    """A batch of data sets. Arrays have a row a data set, and are worked out when first read."""

    def __init__(
        self, model: Model, block: Block, response: int = 0, wider: "DataSets | None" = None
    ) -> None:
        self.model = model
        self._block = block
        self._response = response
        self._columns = len(model.predictors)
        self.keys: Keys = block["keys"]
        """A random word for each data set, from which ties, folds and generators are made."""
        self.wider = wider
        """The same data sets with more columns, if methods have just seen those."""
        self.selections: dict[str, Selections] = {}
        """What each method has picked so far, by its name."""

    def __len__(self) -> int:
        return len(self.keys)

    @lazy
    def x(self) -> Floats:
        """Data sets × columns × n, as drawn."""
        return np.ascontiguousarray(self._block["x"][:, : self._columns], float)

    @lazy
    def y(self) -> Floats:
        """Data sets × n, as drawn."""
        return np.ascontiguousarray(self._block["y"][:, self._response])

    def rows(self, which: Flags) -> tuple[Floats, Floats]:
        """x about its centres, and y, of some of the data sets, without first copying them all."""
        x = self._block["x"][which, : self._columns]
        return self.model.about_centres(x), self._block["y"][which, self._response]

    @lazy
    def means(self) -> Floats:
        """Of [y, X]; zeros where models have no intercept."""
        means = np.column_stack([self.y.mean(axis=-1), self.x.mean(axis=-1)])
        return means * self.model.has_intercept

    @lazy
    def deviations(self) -> Floats:
        """Each column's standard deviation, even without an intercept; 0 if it is constant."""
        # Less one of its own values, a column loses few digits to the subtraction of squares.
        first = self.x[:, :, 0]
        x = self.x - first[:, :, None]
        variances = np.vecdot(x, x) / self.model.n - x.mean(axis=-1) ** 2
        return np.sqrt(np.where(variances > (_ROUNDING * first) ** 2, variances, 0.0))

    @lazy
    def gram(self) -> Floats:
        """The cross-products of [y, X] about `means`."""
        columns = np.concatenate([self.y[:, None], self.x], axis=1) - self.means[:, :, None]
        return columns @ columns.mT


class LinearDataSets(DataSets):
    """y = Xβ + σε. Sums of squares are kept for ε, which rounding would lose in a large y.

    Only a method that asks for rows can read `x`, `y` and `noise`.
    """

    def __init__(self, model: Model, block: Block, sigma: float, shared: dict) -> None:
        super().__init__(model, block)
        self.sigma = sigma
        self._shared = shared  # among the block's cells

    @lazy
    def centred(self) -> Floats:
        """The rows of [ε, X], less their means where models have an intercept."""
        if "rows" not in self._block:
            raise InputError("a method that reads the rows is registered with rows=True")
        return self._block["rows"][:, : self._columns + 1]

    @lazy
    def x(self) -> Floats:
        return self.centred[:, 1:] + self.noise_means[:, 1:, None]

    @lazy
    def noise(self) -> Floats:
        """σε, as drawn: data sets × n."""
        return self.sigma * self.centred[:, 0] + self.noise_means[:, :1]

    @lazy
    def y(self) -> Floats:
        return self.model.intercept + self.model.beta @ self.x + self.noise

    @lazy
    def noise_means(self) -> Floats:
        """Of [σε, X]; zeros where models have no intercept."""
        if not self.model.has_intercept:
            return np.zeros((len(self), self._columns + 1))
        return self._block["means"][:, : self._columns + 1] * [self.sigma, *[1] * self._columns]

    @lazy
    def means(self) -> Floats:
        means = self.noise_means.copy()
        means[:, 0] += self.model.intercept + np.vecdot(means[:, 1:], self.model.beta)
        return means

    @lazy
    def deviations(self) -> Floats:
        model = self.model
        if not model.has_intercept or model.p > model.n:
            return super().deviations
        return np.sqrt(self.noise_gram.diagonal(axis1=1, axis2=2)[:, 1:] / model.n)

    @lazy
    def noise_gram(self) -> Floats:
        """The cross-products of [σε, X], about their means where models have an intercept."""
        return self._gram(np.zeros(self._columns))

    @lazy
    def gram(self) -> Floats:
        return self._gram(self.model.beta)

    def _gram(self, beta: Floats) -> Floats:
        root = self._block["factor"][:, : self._columns + 1].copy()
        root[:, 0] = self.sigma * root[:, 0] + beta @ root[:, 1:]
        return root @ root.mT

    @lazy
    def full_fit(self) -> FullFit:
        """The least-squares fit of every column. It needs more rows than columns."""
        if self._shared.get("columns") != self._columns:
            self._shared.update(
                columns=self._columns, fit=regress(self._block["factor"], self._columns)
            )
        return self._shared["fit"].with_signal(self.model.beta, self.sigma)

    @lazy
    def full_variance(self) -> Floats:
        """The full model's σ̂², which Mallows' Cp takes as known."""
        return self.full_fit.rss / (self.model.n - self.model.has_intercept - self._columns)

    @lazy
    def true_fit(self) -> tuple[int, Floats]:
        """The leading columns, as bits, and their RSS: a good start for an exact search."""
        columns = self.model.leading
        if columns not in self._shared:
            self._shared[columns] = leading_rss(self._block["factor"], columns)
        return 2**columns - 1, self.sigma**2 * self._shared[columns]
