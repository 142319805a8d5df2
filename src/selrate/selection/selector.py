"""What `select` needs of a family: to search the subsets, to fit them, and to draw responses."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from selrate.search.masks import TIE, unpack
from selrate.selection.design import Design
from selrate.selection.design.terms import INTERCEPT
from selrate.selection.subsets import Part, Subsets
from selrate.support.arrays import Flags, Floats, Ints, Keys

if TYPE_CHECKING:
    from selrate.generate.streams import Streams
    from selrate.search.ranking import Ranking

Progress = Callable[[int], object] | None
Batch = Any  # data sets on the design's rows, in the form that one kind of selector reads

# The user's data are one replicate, whose ties must not depend on the simulation's seed.
DATA_KEY = np.zeros(1, np.uint64)


class Fit(NamedTuple):
    """A model fitted to the design's `standard_y`. If the fit failed, its numbers are NaN."""

    model: Flags
    value: float
    """The criterion, with all its constants."""
    deviance: float
    """RSS in a linear model."""
    coefficients: Floats
    """Linear predictors × (1 + p): the intercept, then the standardised columns' slopes."""
    nuisance: Floats = np.zeros(0)
    """θ, or the thresholds."""
    separated: bool = False


class Found(NamedTuple):
    """`Ranking`'s fields for a batch, over all the parts and with the models as flags."""

    models: Flags
    values: Floats
    unexplored: Floats
    work: float
    separated: Flags | bool
    """Whether the full model has no finite estimate."""

    @property
    def settled(self) -> Flags:
        """Which places hold a model that is shown to deserve them."""
        return (self.values < np.inf) & (self.values <= self.unexplored[:, None])


class Selector(Subsets, ABC):
    """Selection among the models of one design, on its own response or on others."""

    data: Batch
    """The user's data, as a batch of one."""
    fit_work: float
    """A rough cost of fitting one model."""

    @abstractmethod
    def search_part(
        self, part: Part, batch: Batch, keys: Keys, **options: Any
    ) -> tuple["Ranking", Flags | bool]:
        """A ranking for each data set, and whether it is separated."""

    @abstractmethod
    def fit(self, models: Flags, batch: Batch = None) -> list[Fit]:
        """Each model on the user's data, or on its own data set of a resampled batch."""

    @abstractmethod
    def draw(self, truth: Fit, streams: "Streams") -> Floats:
        """A response from the fitted model for each stream."""

    @abstractmethod
    def simulated(self, truth: Fit, streams: "Streams") -> Batch:
        """Such responses, in the form that the search reads."""

    @abstractmethod
    def resampled(self, counts: Ints, roots: Floats, best: Fit) -> Batch:
        """Data sets that hold each row so many times.

        `roots` are the triangular factors of their `rows`, and `best` is the data's own choice.
        """

    @abstractmethod
    def error_directions(self, fit: Fit) -> Floats:
        """Coefficient vectors whose outer products add up to one fit's covariance matrix."""

    def rows(self) -> Floats:
        """A resample in which these columns are independent can fit every model."""
        return np.column_stack([np.ones(len(self.design.y)), self.design.x])

    def standard_errors(self, fit: Fit) -> Floats:
        """The usual ones, in the data's units. NaN for thresholds, and under separation."""
        changes = in_data_units(self.design, self.error_directions(fit), fit.nuisance * np.nan)
        errors = np.hypot.reduce(changes, initial=0)
        return np.where(fit.separated | (errors == 0), np.nan, errors)

    def estimates(self, fits: list[Fit], used: Flags | None = None) -> Floats:
        """The coefficients in the data's units, a row a fit. Separation makes some infinite.

        `used` says which rows each was fitted to, if not all.
        """
        return finite_estimates(self.design, fits)

    def separating_terms(self, best: Fit) -> list[str]:
        """Terms that separate the response; `best`'s if it does. Only a kept one may be spare."""
        model = best.model if best.separated else self.largest
        for term in np.flatnonzero(model)[::-1]:
            fewer = model & (np.arange(len(model)) != term)
            if any(fit.separated for fit in self.fit(fewer[None])):
                model = fewer
        return self.names(model)

    def cautions(self, best: Fit) -> Iterable[str]:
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
        share = max_work / len(self.parts)
        found = []
        for part in self.parts:
            ranking, separated = self.search_part(
                part, batch, keys, places=places, max_work=share, progress=progress
            )
            models = part.models(unpack(ranking.packed, len(part.free)))
            work = ranking.work.sum(dtype=float)
            found.append(Found(models, ranking.values, ranking.unexplored, work, separated))
        if len(found) == 1:
            return found[0]
        ranked, values, unexplored, works, flags = zip(*found, strict=True)
        merged = np.concatenate(values, axis=1)
        order = np.argsort(np.nan_to_num(np.round(merged / TIE), nan=-np.inf), kind="stable")
        first = np.arange(len(merged))[:, None], order[:, :places]
        return Found(
            np.concatenate(ranked, axis=1)[first],
            merged[first],
            np.min(unexplored, axis=0),
            sum(works),
            np.any(flags, axis=0),
        )


def linear_predictor(design: Design, fit: Fit, x: Floats, offset: Floats | None) -> Floats:
    """At standardised rows x, in the shape that the design's family takes."""
    standard = fit.coefficients[:, :1] + fit.coefficients[:, 1:] @ x.T
    predictor = design.y_centre + design.y_scale * standard + (0 if offset is None else offset)
    return predictor[None] if design.family.response == "unordered" else predictor[0]


def finite_estimates(design: Design, fits: list[Fit]) -> Floats:
    """In the data's units, a row a fit. Under separation, a point on the way to infinity."""
    coefficients = np.array([fit.coefficients for fit in fits])
    estimates = in_data_units(design, coefficients, np.array([fit.nuisance for fit in fits]))
    estimates[:, 0] += design.y_centre
    return estimates


def in_data_units(design: Design, coefficients: Floats, nuisance: Floats) -> Floats:
    """A row for each set of coefficients, or of changes in them, as `coefficient_names` orders."""
    scaled = design.y_scale * coefficients
    slopes = scaled[..., 1:] / design.scale
    intercepts = scaled[..., 0] - slopes @ design.centre
    if design.family.has_thresholds:
        return np.hstack([slopes[:, 0], nuisance - intercepts])
    return np.dstack([intercepts, slopes]).reshape(len(slopes), -1)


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
