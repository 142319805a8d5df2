"""One rate of correct selection."""

from dataclasses import dataclass
from typing import Self

from selrate.rates.intervals import Estimate
from selrate.rates.tally import Tally


@dataclass(frozen=True)
class Rate:
    """The chance of picking exactly the true model. Only simulation fills the other fields.

    Examples
    --------
    >>> print(Rate(0.8, "formula"))
    rate       0.8000  (formula)
    """

    rate: float
    method: str
    """How it was found: `simulate`, `formula` or `published`."""
    low: float | None = None
    high: float | None = None
    """`low` to `high` is the 95% Wilson interval."""
    overfit: float | None = None
    underfit: float | None = None
    replicates: int | None = None
    separated: int | None = None
    failed: int | None = None
    boundary: int | None = None
    """How many had an empty category, or a dispersion on the edge of its range."""
    failure: str | None = None
    """Which data set failed first, and why."""
    n: int | None = None

    def __str__(self) -> str:
        caveat = "; it is negative here, so not a probability" if self.rate < 0 else ""
        return f"rate       {self.rate:.4f}  ({self.method}{caveat})"


@dataclass(frozen=True, kw_only=True)
class SimulatedRate(Rate, Estimate):
    """A `Rate` with every field filled."""

    low: float
    high: float
    overfit: float
    underfit: float
    replicates: int
    separated: int
    failed: int
    boundary: int
    n: int

    @classmethod
    def of(cls, tally: Tally, n: int, *, retain: bool = False) -> Self:
        """From the tally of one cell and method. With `retain`, an overfit is a success too."""
        correct, overfit, underfit = tally.picks[0, 0].sum(axis=0).tolist()
        replicates = int(tally.replicates.sum())
        return cls(
            **vars(cls.of_count(correct + overfit * retain, replicates)),
            method="simulate",
            overfit=overfit / replicates,
            underfit=underfit / replicates,
            replicates=replicates,
            separated=int(tally.separated.sum()),
            failed=int(tally.failed.sum()),
            boundary=int(tally.boundary.sum()),
            failure=tally.first_failure[0, 0, 0],
            n=n,
        )

    @property
    def counts(self) -> str:
        edge = f"{self.boundary:,} at a boundary, " if self.boundary else ""
        return f"{self.replicates:,}  ({self.separated:,} separated, {edge}{self.failed:,} failed)"

    def __str__(self) -> str:
        lines = [
            f"rate       {self.with_interval}",
            f"overfit    {self.overfit:.4f}",
            f"underfit   {self.underfit:.4f}",
            f"replicates {self.counts}",
        ]
        return "\n".join([*lines, f"failure    {self.failure}"] if self.failure else lines)
