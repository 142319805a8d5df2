"""The rate of one model at one sample size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from selrate.model.criteria import Criterion
from selrate.model.study import DEFAULT_SEED, SubsetStudy
from selrate.support.errors import InputError


@dataclass(frozen=True)
class Rate:
    """The chance of picking exactly the true model. Only simulation fills the other fields."""

    rate: float
    method: str
    low: float | None = None
    high: float | None = None
    """`low` to `high` is the 95% Wilson interval."""
    overfit: float | None = None
    underfit: float | None = None
    replicates: int | None = None
    separated: int | None = None
    failed: int | None = None

    def __str__(self) -> str:
        if self.replicates is None:
            caveat = "; it is negative here, so not a probability" if self.rate < 0 else ""
            return f"rate       {self.rate:.4f}  ({self.method}{caveat})"
        return (
            f"rate       {self.rate:.4f}  (95% interval {self.low:.4f} to {self.high:.4f})\n"
            f"overfit    {self.overfit:.4f}\n"
            f"underfit   {self.underfit:.4f}\n"
            f"replicates {self.replicates:,}  ({self.separated} separated, {self.failed} failed)"
        )


def rate(
    *,
    n: int,
    p: int,
    beta: Sequence[float],
    criterion: str | Criterion = "bic",
    method: Literal["simulate", "formula", "published"] = "simulate",
    seed: int = DEFAULT_SEED,
    threads: int = 1,
    progress: bool = False,
    **settings: Any,
) -> Rate:
    """How often `criterion` picks exactly the predictors whose `beta` is not zero.

    `settings` are further keys of `SubsetStudy`, such as `design`, `sigma` or `replicates`.
    """
    study = SubsetStudy.parse({"n": n, "p": p, "beta": beta, "criteria": criterion} | settings)
    if len(study.n) * len(study.cells) * len(study.criteria) > 1:
        raise InputError("rate takes one n, p and criterion; use simulate for a grid")
    # Each method loads only its own libraries, which is most of the time that it takes.
    if method == "simulate":
        from selrate.rates.engine import count_simulated
        from selrate.rates.outcomes import subset_rates

        replicates = range(study.replicates)
        counts = count_simulated(study, seed, replicates, threads=threads, progress=progress)
        columns = subset_rates(counts, study.replicates)
        return Rate(method=method, **{name: column.item() for name, column in columns.items()})

    from selrate.curves.of_study import rate_as_published, rate_by_formula

    forms = {"formula": rate_by_formula, "published": rate_as_published}
    if method not in forms:
        raise InputError(f"method: expected simulate, formula or published, got {method!r}")
    return Rate(forms[method](study, study.criteria[0], study.n[0], *study.cells[0]), method)
