"""Selection criteria. Each maximises log-likelihood − a(n)·J, as in Joo's eq. 2.

J counts a model's parameters, σ² included; J_union is the size of the encompassing model.
Among subsets, k counts the columns that a model has chosen, and p those that it could choose.
"""

import functools
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from selrate.studies.expressions import evaluate, names_in
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.schema import Labelled, Name, close_to

# name: (label, a). Cross-validation scores predictions and has no penalty.
BUILT_IN: dict[str, tuple[str, str | None]] = {
    "aic": ("AIC", "1"),
    "bic": ("BIC", "log(n) / 2"),
    "hq": ("HQ", "log(log(n))"),
    "ric": ("RIC", "log(J_union)"),
    "aicc": ("AICc", "n / max(n - J - 1, 0)"),
    "ebic": ("EBIC", "log(n) / 2 + lchoose(p, k) / J"),
    "cp": ("Cp", "1"),
    "gcv": ("GCV", "-n * log(max(1 - (J - 1) / n, 0)) / J"),
    "cv": ("CV(1)", None),
}


@functools.lru_cache(maxsize=256)
def _of_n(formula: str, n: float) -> float:
    """A grid asks for it once for each p."""
    return float(evaluate(formula, n=n))


class Criterion(Labelled):
    """A selection criterion: a built-in name, `name=formula`, or the three keys below.

    Examples
    --------
    >>> Criterion.parse("root=sqrt(n)/4").penalty(64, [1, 2, 3], 2).tolist()
    [4.0, 8.0, 12.0]
    """

    name: Name
    label: str
    """What figures and tables call it."""
    a: str | None
    """The penalty a parameter, on the log-likelihood scale: a formula in n, J, J_union, k, p."""

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, value: Any) -> Any:
        if isinstance(value, str):
            name, _, formula = map(str.strip, value.partition("="))
            value = {"name": name, "a": formula} if formula else {"name": name.lower()}
        if not isinstance(value, dict) or "name" not in value:
            return value
        name = str(value["name"])
        if name not in BUILT_IN and value.get("a") is None:
            raise InputError(
                f"unknown criterion {name!r}: {close_to(name, BUILT_IN)} "
                "(your own is written name=formula, such as root=sqrt(n)/4)"
            )
        label, a = BUILT_IN.get(name, (name, None))
        return {"label": label, "a": a} | value

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if self.a is not None:
            evaluate(self.a, n=100, J=2, J_union=3, k=1, p=3)
        return self

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN and self.a == BUILT_IN[self.name][1]

    @property
    def cross_validates(self) -> bool:
        return self.a is None

    @property
    def known_variance(self) -> bool:
        """Mallows' Cp scores RSS / σ̂², with the full model's σ̂², in place of the deviance."""
        return self.name == "cp" and self.is_built_in

    @property
    def linear_only(self) -> bool:
        """Is it defined through sums of squares?"""
        return self.is_built_in and self.name in ("cp", "gcv", "cv")

    @property
    def counts_subsets(self) -> bool:
        """Does the penalty use k or p, which only a choice among subsets has?"""
        return self.a is not None and bool({"k", "p"} & names_in(self.a))

    def weight(self, n: float, parameters: ArrayLike, encompassing: int, kept: int = 0) -> Floats:
        """a(n) for models with these numbers of parameters.

        Among subsets, `parameters` has an entry for 0, 1, … columns, `kept` of which every model
        holds.
        """
        if self.a is None:
            raise InputError(f"{self.label} has no penalty: it can only be simulated")
        if not names_in(self.a) & {"J", "J_union", "k", "p"}:
            return np.full(np.shape(parameters), _of_n(self.a, n))
        k = np.maximum(np.arange(np.size(parameters)) - kept, 0).reshape(np.shape(parameters))
        return evaluate(self.a, n=n, J=parameters, J_union=encompassing, k=k, p=k.max())

    def penalty(self, n: float, parameters: ArrayLike, encompassing: int, kept: int = 0) -> Floats:
        """2·a(n)·J, the penalty on the deviance scale. Infinity makes a model ineligible."""
        sizes = np.asarray(parameters, float)
        with np.errstate(invalid="ignore"):
            weight = self.weight(n, sizes, encompassing, kept)
            penalty = np.where(sizes == 0, 0.0, 2 * weight * sizes)
        if not (penalty >= 0).all() or np.isinf(penalty.flat[sizes.argmin()]):
            raise InputError(
                f"criterion {self.name!r}: at n = {n}, a = {self.a} must give a penalty that is "
                "not negative, and is finite for the smallest model"
            )
        return penalty
