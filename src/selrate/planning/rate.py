"""The rate of one model at one sample size."""

from collections.abc import Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike

from selrate.planning.options import require_model, study_keys
from selrate.rates.rate import Rate, SimulatedRate
from selrate.studies.criteria import Criterion
from selrate.studies.methods import BEST_SUBSET, Method, method_of
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.errors import InputError


def rate(
    *,
    n: int | None = None,
    p: int | None = None,
    beta: Sequence[Any] | None = None,
    criterion: str | Criterion | Method = "bic",
    search: str = BEST_SUBSET,
    method: Literal["simulate", "formula", "published"] = "simulate",
    family: str | None = None,
    true_family: str | None = None,
    trials: int | None = None,
    theta: float | None = None,
    thresholds: Sequence[float] | None = None,
    categories: int | None = None,
    response: str | None = None,
    intercept: float | None = None,
    errors: str | None = None,
    residuals: Sequence[float] | None = None,
    sigma: float | None = None,
    snr: float | None = None,
    design: str | None = None,
    covariance: str | ArrayLike | None = None,
    rho: float | None = None,
    correlation: str | None = None,
    margins: Any = None,
    x: Any = None,
    candidates: str | None = None,
    p_true: int | None = None,
    keep: Sequence[int] | None = None,
    replicates: int | None = None,
    work_limit: float | None = None,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
    progress: bool = False,
    **settings: Any,
) -> Rate:
    """How often a method picks exactly the predictors whose `beta` is not zero.

    An option left at None has the default of the study's key of the same name, which
    config/README.md explains. The same seed gives the same rate as that study.

    Parameters
    ----------
    n, p
        The numbers of rows and of predictors. By default, those of `x`.
    beta
        The first predictors' coefficients. The rest are zero.
    criterion
        A criterion such as `bic` or `root=sqrt(n)/4`, `cv10` for cross-validation, or `p0.157`
        for p-values; or a whole `Method`, such as your own function's.
    search
        `best-subset`, `forward`, `backward`, `stepwise`, `lasso` or `adaptive-lasso`.
    method
        `simulate`; `formula`, selrate's closed form, if a simulation shows it to be within 0.03;
        or `published`, Chaurasia's eq. 8 or 9.
    family, true_family, trials, theta, thresholds, categories, response, intercept
        The response. With an `intercept`, 0 included, every model fits one.
    errors, residuals, sigma, snr
        The errors' law and size.
    design, covariance, rho, correlation, margins, x
        The predictors.
    candidates, p_true, keep
        Which models compete, and which is the true one.
    replicates, work_limit
        How many data sets, and the most work that one exact search may take.
    seed, threads, progress
        As for `simulate`.
    **settings
        Those of a plugin's family.

    Returns
    -------
    Rate

    Examples
    --------
    >>> found = rate(n=100, p=8, beta=[3, 2], criterion="bic")
    >>> round(found.rate, 1), found.low < found.rate < found.high
    (0.8, True)
    """
    keys = study_keys(locals())
    require_model(keys, "n", "p")
    study = SubsetStudy.parse(keys | {"methods": [method_of(search, criterion)]})
    if len(study.n) * len(study.cells) > 1:
        raise InputError("rate takes one n and one p; use simulate for a grid")
    # Each method loads only its own libraries, which is most of the time that it takes.
    if method == "simulate":
        from selrate.rates.engine import count_simulated

        indices = range(study.replicates)
        tally = count_simulated(study, seed, indices, threads=threads, progress=progress)
        tally.check_crashes(study.methods)
        return SimulatedRate.of(tally, study.n[0])

    if method not in ("formula", "published"):
        raise InputError(f"`method=` is simulate, formula or published, not {method!r}")
    chosen = study.methods[0]
    if not (chosen.is_exact and chosen.criterion):
        raise InputError(f"the closed forms are for best subsets; simulate {chosen.name}")
    if method == "published":
        from selrate.curves.of_study import rate_as_published

        return Rate(rate_as_published(study, chosen.criterion, study.n[0], *study.cells[0]), method)

    from selrate.planning.formula_check import checked_formula
    from selrate.planning.sample_size.simulations import Simulations

    simulations = Simulations(study, seed=seed, threads=threads)
    return Rate(checked_formula(simulations, chosen.criterion), method)
