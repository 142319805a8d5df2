"""What `select` returns."""

import html
import itertools
from dataclasses import InitVar, dataclass, field

import pandas as pd

from selrate.datasets.datafile import Data
from selrate.rates.intervals import Estimate
from selrate.selection.prediction import FittedModel
from selrate.selection.selector import coefficient_names
from selrate.studies.methods import BEST_SUBSET, METHODS
from selrate.support.wording import counted

Interval = tuple[float, float]


def share(count: int, total: int) -> tuple[float, Interval]:
    """A proportion, and its 95% Wilson interval."""
    found = Estimate.of_count(count, total)
    return found.rate, (found.low, found.high)


@dataclass(frozen=True)
class RunnerUp:
    """A model, its criterion value, and how far that is above the selected model's."""

    selected: list[str]
    value: float
    gap: float
    weight: float | None = None
    bootstrap: float | None = None
    """The share of the resamples that select it."""


@dataclass(frozen=True)
class Inclusion:
    """The weight of the models that hold a term, and the share of resamples that select it."""

    weight: float | None
    bootstrap: float | None
    bootstrap_interval: Interval | None


@dataclass(frozen=True)
class Coefficient:
    """One coefficient, which is 0 in a model that drops its term. NaN where it is not finite."""

    full: float
    full_se: float
    """Its usual standard error in the full model, which no selection has touched."""
    selected: float
    averaged: float | None = None
    """Its mean over the models, by their weights."""
    median: float | None = None
    low: float | None = None
    high: float | None = None
    """The 50%, 2.5% and 97.5% points of its value in the model that each resample selects."""


@dataclass(frozen=True)
class FrequentModel:
    selected: list[str]
    frequency: float
    interval: Interval


@dataclass(frozen=True)
class Bootstrap:
    """Selection on resamples of the rows. Those that failed stay in every denominator."""

    frequency: float
    """The share of the resamples that select the same model, with its 95% Wilson interval."""
    interval: Interval
    models: list[FrequentModel]
    """Those selected most often."""
    resamples: int
    failed: int
    separated: int
    """Resamples whose selected model has no finite estimate."""
    seed: int


@dataclass(frozen=True)
class Reliability(Estimate):
    """Shares of the simulated data sets, each with a 95% Wilson interval.

    rate + overfit + underfit + failed / replicates = 1. `separated` counts data sets whose full
    model has no finite estimate; they are also counted under their outcome.
    """

    overfit: float
    overfit_interval: Interval
    underfit: float
    underfit_interval: Interval
    replicates: int
    failed: int
    separated: int
    seed: int
    assumes: str


@dataclass(frozen=True)
class Selection:
    """The result of `select`. `dataclasses.asdict` gives what `selrate select --json` prints.

    Examples
    --------
    >>> import selrate
    >>> data = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [2.1, 3.9, 6.0, 8.1, 9.9, 12.0]})
    >>> result = selrate.select(data, "y", replicates=0)
    >>> result.predict(pd.DataFrame({"x": [10]})).round(1).tolist()
    [19.9]
    """

    response: str
    family: str
    search: str
    criterion: str
    """Or the rule that stopped the search, such as `10-fold CV`."""
    selected: list[str]
    """Names of terms, in the data's or the formula's order. The intercept is always there."""
    value: float | None
    """The criterion's. None without one, and for shrunken coefficients."""
    parameters: int
    deviance: float
    """RSS in a linear model."""
    sigma: float | None
    theta: float | None
    """The negative binomial's dispersion, as in MASS's `glm.nb`."""
    coefficients: dict[str, float]
    """In the data's units. NaN where separation leaves no finite estimate."""
    runners_up: list[RunnerUp]
    rows: int
    """How many rows every model was fitted to."""
    dropped_rows: list[int | str]
    """Line numbers of a file, or index labels of a DataFrame."""
    missing: dict[str, int]
    candidates: list[str]
    kept: list[str]
    factors: dict[str, list[str]]
    """Each factor's levels, the baseline first."""
    categories: list[str]
    """Those of the response: the lowest, or the baseline, first."""
    set_aside: dict[str, str]
    separation: list[str]
    """Terms that together predict some responses perfectly."""
    notes: list[str]
    model: InitVar[FittedModel]
    weight: float | None = None
    """The selected model's. From here on, `replicates=0` leaves the fields empty. Only the exact
    search has weights."""
    weights_cover: str | None = None
    """The models over which the weights add up to 1."""
    inclusion: dict[str, Inclusion] = field(default_factory=dict)
    estimates: dict[str, Coefficient] = field(default_factory=dict)
    bootstrap: Bootstrap | None = None
    reliability: Reliability | None = None
    """Also None if the selected model separates the response."""

    def __post_init__(self, model: FittedModel) -> None:
        self._model: FittedModel
        object.__setattr__(self, "_model", model)

    def predict(
        self, data: Data | None = None, *, scale: str = "response"
    ) -> pd.Series | pd.DataFrame:
        """The selected model's predictions.

        Parameters
        ----------
        data : DataFrame or path, optional
            Rows with the columns that the selected terms and any offset are made from. By
            default, the rows that the model was fitted to.
        scale : {"response", "link"}
            The mean (for a binomial response, the probability), or the linear predictor.

        Returns
        -------
        Series or DataFrame
            NaN where a row lacks a value. An ordinal or multinomial response has a column for
            each category.
        """
        return self._model.predict(data, scale)

    @property
    def fitted(self) -> pd.Series | pd.DataFrame:
        """The predictions for the rows that the model was fitted to."""
        return self.predict()

    @property
    def residuals(self) -> pd.Series | pd.DataFrame:
        """The response less `fitted`; a binomial one as a proportion, a category as 0 or 1."""
        return self._model.residuals()

    def table(self) -> pd.DataFrame:
        """A row for each coefficient: its term's inclusion, then its `estimates`."""
        if not self.estimates:
            return pd.DataFrame({"selected": self.coefficients})
        terms = coefficient_names(self._model.design)
        rows = {}
        for name, estimate in self.estimates.items():
            inclusion = self.inclusion.get(terms[name] or "", Inclusion(1.0, 1.0, None))
            rows[name] = {
                "weight": inclusion.weight,
                "bootstrap": inclusion.bootstrap,
                **vars(estimate),
            }
        lacking = ["bootstrap", "median", "low", "high"] * (not self.bootstrap)
        lacking += ["weight", "averaged"] * (self.weight is None)
        return pd.DataFrame.from_dict(rows, orient="index", dtype=float).drop(columns=lacking)

    @property
    def method(self) -> str:
        """`BIC`, or `Backward (BIC)`."""
        if self.search == BEST_SUBSET:
            return self.criterion
        return f"{METHODS[self.search].label} ({self.criterion})"

    def ranked_terms(self) -> list[str]:
        """From the most certain to the least: by weight or, without one, by the bootstrap."""
        shares = {name: term.weight or term.bootstrap or 0 for name, term in self.inclusion.items()}
        return sorted(shares, key=lambda name: -shares[name])

    def spreads(self, term: str) -> dict[str, float]:
        """A term's coefficients by name, each with the standard deviation of its column."""
        design = self._model.design
        names = [name for name, owner in coefficient_names(design).items() if owner == term]
        own = design.groups == self.candidates.index(term)
        return dict(zip(names, itertools.cycle(design.scale[own].tolist())))

    def summary(self) -> str:
        """The selected model and how uncertain it is, in a few sentences."""
        terms = " + ".join(self.selected) or "1 (the intercept alone)"
        headline = f"{self.method} selects {self.response} ~ {terms}"
        clauses = []
        if self.weight is not None:
            share = _percent(self.weight)
            clauses.append(f"has {share} of the {self.criterion} weight of {self.weights_cover}")
        if found := self.bootstrap:
            low, high = map(_percent, found.interval)
            failed = f"; {found.failed:,} failed" if found.failed else ""
            clauses.append(
                f"is selected again in {_percent(found.frequency)} of "
                f"{counted(found.resamples, 'bootstrap resample')} "
                f"(95% interval {low} to {high}{failed})"
            )
        return f"{headline}\nIt {', and '.join(clauses)}." if clauses else headline

    def _repr_html_(self) -> str:
        lines = (
            f"<p>{html.escape(line)}</p>" for line in (*self.summary().split("\n"), *self.notes)
        )
        return "".join(lines) + self.table().to_html(float_format="{:.4g}".format)


def _percent(value: float) -> str:
    """Only certainty is written 0% or 100%."""
    if 0 < value < 0.001:
        return "under 0.1%"
    if 0.999 < value < 1:
        return "over 99.9%"
    return f"{value:.1%}"
