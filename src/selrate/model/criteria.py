"""Selection criteria. Each maximises log-likelihood − a(n)·J, as in Joo's eq. 2.

J counts a model's parameters, σ² included; J_union is the size of the encompassing model.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from selrate.model.expressions import evaluate
from selrate.model.schema import Name, Strict, close_to
from selrate.support.arrays import Floats
from selrate.support.errors import InputError

# name: (label, a). Cross-validation scores predictions and has no penalty.
BUILT_IN: dict[str, tuple[str, str | None]] = {
    "aic": ("AIC", "1"),
    "bic": ("BIC", "log(n) / 2"),
    "hq": ("HQ", "log(log(n))"),
    "ric": ("RIC", "log(J_union)"),
    "aicc": ("AICc", "n / max(n - J - 1, 0)"),
    "cv": ("CV(1)", None),
}


class Criterion(Strict):
    """A built-in name, `name=formula`, or the three keys below."""

    name: Name
    label: str
    """What figures and tables call it."""
    a: str | None
    """The penalty a parameter, on the log-likelihood scale: a formula in n, J and J_union."""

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
            evaluate(self.a, n=100, J=2, J_union=3)
        return self

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN and self.a == BUILT_IN[self.name][1]

    @property
    def cross_validates(self) -> bool:
        return self.a is None

    def weight(self, n: float, parameters: ArrayLike, encompassing: int) -> Floats:
        """a(n) for models with these numbers of parameters."""
        if self.a is None:
            raise InputError(f"{self.label} has no penalty: it can only be simulated")
        return evaluate(self.a, n=n, J=parameters, J_union=encompassing)

    def penalty(self, n: float, parameters: ArrayLike, encompassing: int) -> Floats:
        """2·a(n)·J, the penalty on the deviance scale. Infinity makes a model ineligible."""
        sizes = np.asarray(parameters, float)
        with np.errstate(invalid="ignore"):
            penalty = np.where(sizes == 0, 0.0, 2 * self.weight(n, sizes, encompassing) * sizes)
        rising = np.concatenate([[0.0], penalty.ravel()[np.argsort(sizes.ravel())]])
        if not (rising[1:] >= rising[:-1]).all() or np.isinf(rising[1]):
            raise InputError(
                f"criterion {self.name!r}: at n = {n}, a = {self.a} must give a penalty that is "
                "not negative, is finite for the smallest model and does not fall as J grows"
            )
        return penalty
