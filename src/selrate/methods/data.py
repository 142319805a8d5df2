"""What a method is given, and what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from selrate.model.criteria import Criterion
from selrate.model.families import Family
from selrate.search.masks import pack, unpack
from selrate.search.regression import FullFit
from selrate.support.arrays import Flags, Floats, Ints, Keys


@dataclass(frozen=True)
class Selections:
    """What a method picked in each data set of a batch. Arrays have a row a data set."""

    packed: Keys
    """The selected predictors, kept ones included, as bits; see `of` and `selected`."""
    coefficients: Floats | None = None
    """One for each column, if they are not those of the refitted model."""
    intercept: Floats | None = None
    """With `coefficients`, where models have an intercept."""
    failures: Mapping[int, str] = field(default_factory=dict)
    """Why the method failed, by row. What else it returns for those rows is ignored."""
    separated: Flags | None = None
    """Where a fit had no finite estimate."""

    @classmethod
    def of(
        cls,
        selected: Flags,
        *,
        coefficients: Floats | None = None,
        intercept: Floats | None = None,
        failures: Mapping[int, str] | None = None,
        separated: Flags | None = None,
    ) -> Self:
        """From flags, shaped data sets × predictors.

        Examples
        --------
        >>> Selections.of(np.array([[True, False, True]])).selected(3).tolist()
        [[True, False, True]]
        """
        return cls(pack(selected), coefficients, intercept, failures or {}, separated)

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
    nested: bool
    beta: Floats
    """The true coefficient of each column."""
    intercept: float
    """The true one."""
    penalty: Callable[[Criterion], Floats]
    """A criterion's penalty, on the deviance scale, for a model of 0, 1, … columns."""

    @property
    def p(self) -> int:
        return len(self.kept)

    @cached_property
    def groups(self) -> Ints:
        """As the exact searches take them: each column's predictor, or −1 if that is kept."""
        return np.where(self.kept[self.predictors], -1, self.predictors)

    @cached_property
    def truth(self) -> Flags:
        """The predictors of the correct model: those with an effect, and the kept ones."""
        return self.kept | (np.bincount(self.predictors, self.beta != 0) > 0)


class DataSets:
    """A batch of data sets. Arrays have a row a data set, and are worked out when first read."""

    model: Model
    keys: Keys
    """A random word for each data set, from which ties, folds and generators are made."""
    wider: "DataSets | None" = None
    """The same data sets with more columns, if methods have just seen those."""
    selections: dict[str, Selections]
    """What each method has picked so far, by its name."""

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def x(self) -> Floats:
        """Data sets × columns × n, as drawn."""
        raise NotImplementedError

    @cached_property
    def y(self) -> Floats:
        """Data sets × n, as drawn."""
        raise NotImplementedError

    @cached_property
    def means(self) -> Floats:
        """Of [y, X]; zeros where models have no intercept."""
        means = np.column_stack([self.y.mean(axis=-1), self.x.mean(axis=-1)])
        return means * self.model.has_intercept

    @cached_property
    def gram(self) -> Floats:
        """The cross-products of [y, X] about `means`."""
        columns = np.concatenate([self.y[:, None], self.x], axis=1) - self.means[:, :, None]
        return columns @ columns.mT


class LinearDataSets(DataSets):
    """y = Xβ + σε. Sums of squares are kept for ε, which rounding would lose in a large y."""

    sigma: float

    @cached_property
    def noise_gram(self) -> Floats:
        """The cross-products of [σε, X], about their means where models have an intercept."""
        raise NotImplementedError

    @cached_property
    def noise(self) -> Floats:
        """σε, as drawn: data sets × n."""
        raise NotImplementedError

    @cached_property
    def full_fit(self) -> FullFit:
        """The least-squares fit of every column. It needs more rows than columns."""
        raise NotImplementedError

    @cached_property
    def true_fit(self) -> tuple[Flags, Floats]:
        """A model that holds the truth, and its RSS: a good start for an exact search."""
        raise NotImplementedError
