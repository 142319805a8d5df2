"""What `plan` returns."""

from dataclasses import dataclass

from selrate.rates.rate import SimulatedRate

_VERDICTS = {
    "reached": "{method} reaches {target} at n = {n:,}{assured}.",
    "unreachable": "{method} cannot reach {target} at any n.",
    "undecided": "Simulation cannot tell whether {method} ever reaches {target}.",
    "not found": "{method} reaches {target} at no n that was searched.",
    "pilot too small": "The pilot is too small to bound n. At no n within the limits does {method} "
    "reach {target}{assured}.",
}


@dataclass(frozen=True)
class Curve:
    """Reliability against n: simulated points and, at the sizes `n`, whichever lines apply."""

    points: list[SimulatedRate]
    n: list[int]
    formula: list[float] | None
    published: list[float] | None


@dataclass(frozen=True)
class Sensitivity:
    """Approximate quantiles of n over bootstrap resamples of the pilot. None stands for no n."""

    low: int | None
    median: int | None
    high: int | None
    """`low` to `high` holds the middle 80%."""
    resamples: int
    unreachable: int
    failed: int
    """Resamples that could not be fitted. In the quantiles they have no n."""


@dataclass(frozen=True, kw_only=True)
class PilotSummary:
    """What was taken from the pilot, in its own units."""

    rows: int
    dropped_rows: int
    candidates: list[str]
    kept: list[str]
    coefficients: dict[str, float]
    """Of the predictors that are taken to be true, and of the kept ones."""
    planned_coefficients: dict[str, float] | None
    """The same in the cautious model, which the assurance picks and n is planned for."""
    sigma: float | None
    dispersion: float | None
    """Of Poisson or binomial counts: their variance over the family's own, if that is above 1."""
    theta: float | None
    sensitivity: Sensitivity | None
    set_aside: dict[str, str]
    assumes: str


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The result of `plan`. `dataclasses.asdict` gives what `selrate plan --json` prints.

    Examples
    --------
    >>> import selrate
    >>> found = selrate.plan(p=10, beta=[3, 2], criterion="aic", reliability=0.8)
    >>> found.status, found.n, round(found.limit, 4)
    ('unreachable', None, 0.2543)
    """

    criterion: str
    """The method's label."""
    reliability: float
    goal: str
    status: str
    """`reached`; or with no n, `unreachable`, `undecided`, `not found` or `pilot too small`."""
    n: int | None = None
    assurance: float | None = None
    """From a pilot: the probability that n is enough, given the error of the pilot's estimates."""
    plug_in_n: int | None = None
    """From a pilot: the n that would do if its estimates were the truth."""
    simulated: SimulatedRate | None = None
    """The simulation at n, unless n is too large for one. The next eight fields repeat its own."""
    rate: float | None = None
    low: float | None = None
    high: float | None = None
    overfit: float | None = None
    underfit: float | None = None
    replicates: int | None = None
    separated: int | None = None
    failed: int | None = None
    n_low: int | None = None
    n_high: int | None = None
    """A 95% range for n, of Monte Carlo error alone. An `n_high` of None is no upper end."""
    n_last: int | None = None
    """If the rate falls below the target again, about the last n that reaches it."""
    best: SimulatedRate | None = None
    """Without an n, the simulation at the most promising size, if there was one."""
    limit: float | None = None
    limit_low: float | None = None
    limit_high: float | None = None
    """The rate as n → ∞, with a 95% interval if it was simulated. None if it is not known."""
    published_n: int | None = None
    """Eq. 11 or 12. None if it has no solution, or the paper has no formula for this case."""
    published: SimulatedRate | None = None
    """What `published_n` delivers, from a short simulation."""
    pilot: PilotSummary | None = None
    curve: Curve | None = None
    notes: list[str]

    @property
    def verdict(self) -> str:
        """The answer, in a sentence."""
        target = f"a reliability of {self.reliability}"
        if self.goal == "retain":
            target += " in retaining the true predictors"
        assured = f", with an assurance of {self.assurance}" if self.assurance else ""
        return _VERDICTS[self.status].format(
            method=self.criterion, target=target, n=self.n, assured=assured
        )
