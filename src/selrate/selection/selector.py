"""What `select` needs of a family: to search the subsets, to fit them, and to draw responses."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from selrate.search.masks import TIE, unpack
from selrate.selection.design import Design
from selrate.selection.design.terms import INTERCEPT
from selrate.selection.subsets import Part, Subsets
from selrate.support.arrays import Flags, Floats, Keys

if TYPE_CHECKING:
    from selrate.generate.streams import Streams
    from selrate.search.ranking import Ranking

Progress = Callable[[int], object] | None
Batch = Any  # data sets on the design's rows, in the form that one kind of selector reads

# The user's data are one replicate, whose ties must not depend on the simulation's seed.
DATA_KEY = np.zeros(1, np.uint64)


@dataclass(frozen=True)
class Fits:
    """Models fitted by maximum likelihood, a row each. A fit that failed has the value NaN."""

    models: Flags
    values: Floats
    """The criterion, with all its constants."""
    deviance: Floats
    """RSS in a linear model."""
    coefficients: Floats
    """… × linear predictors × (1 + p): the intercept, then the standardised columns' slopes."""
    nuisance: Floats
    """σ, θ or the thresholds."""
    separated: Flags

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in pieces]) for f in fields(cls)))

    def in_order(self) -> Self:
        """The eligible models, best first. Rounding does not reorder those that are tied."""
        gaps = np.round((self.values - self.values.min()) / TIE)
        return self[np.argsort(gaps, kind="stable")[: np.isfinite(gaps).sum()]]


class Found(NamedTuple):
    """`Ranking`'s fields for a batch, over all the parts and with the models as flags."""

    models: Flags
    values: Floats
    unexplored: Floats
    work: float
    separated: Flags
    """Whether the full model has no finite estimate."""

    @property
    def solved(self) -> Flags:
        """Which data sets' first model is shown to be the best."""
        return (self.values[:, 0] < np.inf) & (self.values[:, 0] <= self.unexplored)


class Selector(ABC):
    """Selection among the models of one design, on its own response or on others."""

    data: Batch
    """The user's data, as a batch of one."""
    fit_work: float
    """A rough cost of fitting one model."""
    y_centre = 0.0
    y_scale = 1.0
    """These standardise a linear model's response."""

    def __init__(self, subsets: Subsets) -> None:
        self.subsets = subsets
        self.method = subsets.method
        self.design = subsets.design
        self.family = subsets.design.family

    @abstractmethod
    def search_part(
        self, part: Part, batch: Batch, keys: Keys, **options: Any
    ) -> tuple["Ranking", Flags]:
        """A ranking for each data set, and whether it is separated."""

    @abstractmethod
    def fit(self, models: Flags, batch: Batch = None) -> Fits:
        """Each model on the user's data, or on its own data set of a resampled batch."""

    @abstractmethod
    def simulated(self, truth: Fits, streams: "Streams") -> Batch:
        """A response from one fitted model for each stream."""

    @abstractmethod
    def resampled(self, counts: Floats, roots: Floats, best: Fits) -> Batch:
        """Data sets that hold each row so many times.

        `roots` are their triangular factors, and `best` is the model that the data select.
        """

    @abstractmethod
    def error_directions(self, fit: Fits) -> Floats:
        """Coefficient vectors whose outer products add up to one fit's covariance matrix."""

    def standard_errors(self, fit: Fits) -> Floats:
        """The usual ones, in the data's units. NaN for thresholds, and under separation."""
        directions = self.error_directions(fit)
        thresholds = np.full((len(directions), fit.nuisance.shape[1]), np.nan)
        errors = np.hypot.reduce(in_data_units(self.design, directions, thresholds), axis=0)
        return np.where(fit.separated[0] | (errors == 0), np.nan, np.abs(errors))

    def estimates(self, fits: Fits, batch: Batch = None) -> Floats:
        """The coefficients in the data's units, a row a fit. Separation makes some infinite."""
        return in_data_units(self.design, fits.coefficients, fits.nuisance)

    def separating_terms(self, best: Fits) -> list[str]:
        """Terms that separate the response, none of which can be spared; `best`'s if it does."""
        model = best.models[0] if best.separated[0] else self.subsets.largest()
        for term in np.flatnonzero(model)[::-1]:
            fewer = model & (np.arange(len(model)) != term)
            if self.fit(fewer[None]).separated[0]:
                model = fewer
        return self.subsets.names(model)

    def cautions(self, best: Fits) -> Iterable[str]:
        """What the selected fit shows to be wrong with the family."""
        return ()

    def search(
        self,
        batch: Batch,
        keys: Keys,
        places: int = 1,
        max_work: float = math.inf,
        progress: Progress = None,
    ) -> Found:
        """The best models of each data set. A failed search has NaN values."""
        parts = self.subsets.parts
        options = {"places": places, "max_work": max_work / len(parts), "progress": progress}
        found = []
        for part in parts:
            ranking, separated = self.search_part(part, batch, keys, **options)
            models = part.models(unpack(ranking.packed, len(part.free)))
            work = float(ranking.work.sum())
            found.append(Found(models, ranking.values, ranking.unexplored, work, separated))
        if len(found) == 1:
            return found[0]
        ranked, values, unexplored, works, flags = zip(*found, strict=True)
        merged = np.concatenate(values, axis=1)
        rows = np.arange(len(merged))[:, None]
        order = np.argsort(np.nan_to_num(np.round(merged / TIE), nan=-np.inf), kind="stable")
        return Found(
            np.concatenate(ranked, axis=1)[rows, order[:, :places]],
            merged[rows, order[:, :places]],
            np.min(unexplored, axis=0),
            sum(works),
            np.any(flags, axis=0),
        )


def linear_predictor(
    design: Design, coefficients: Floats, x: Floats, offset: Floats | None
) -> Floats:
    """Of one fit at standardised rows x, in the shape that the design's family takes."""
    predictor = coefficients[:, :1] + coefficients[:, 1:] @ x.T + (0 if offset is None else offset)
    return predictor[None] if design.family.response == "unordered" else predictor[0]


def in_data_units(design: Design, coefficients: Floats, nuisance: Floats) -> Floats:
    """A row of coefficients for each fit, in the order of `coefficient_names`."""
    slopes = coefficients[..., 1:] / design.scale
    intercepts = coefficients[..., 0] - slopes @ design.centre
    if design.family.has_thresholds:
        return np.column_stack([slopes[:, 0], nuisance - intercepts])
    return np.concatenate([intercepts[..., None], slopes], axis=-1).reshape(len(slopes), -1)


def coefficient_names(design: Design) -> dict[str, str | None]:
    """R's names, each with its term; None for one that every model has."""
    terms = {column: term.name for term in design.terms for column in term.columns}
    categories = design.categories
    if design.family.has_thresholds:
        return terms | dict.fromkeys(map("{}|{}".format, categories, categories[1:]))
    names = {INTERCEPT: None} | terms
    if design.family.response != "unordered":
        return names
    return {f"{category}:{name}": names[name] for category in categories[1:] for name in names}
