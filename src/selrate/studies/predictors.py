"""The law of X in a subset study: a Gaussian copula with any margins, or the user's own matrix."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag

from selrate.studies import laws
from selrate.studies.copula import Copula, exists, mixing
from selrate.studies.margins import AnyMargin, Continuous, Discrete, Margin, moments, repeated
from selrate.studies.matrix import DesignMatrix
from selrate.studies.study_base import StudyBase
from selrate.studies.variation import UnusedKey
from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError, under
from selrate.support.limits import MAX_INEXACT_TERMS
from selrate.support.schema import Grid, as_sequence, one_of

DEFAULT_RHO = 0.85


class Predictors(StudyBase):
    p: Grid
    """Numbers of predictors. A smaller p uses the first of them."""
    design: Annotated[str, one_of(laws.DESIGNS)] = laws.IID
    """The law of X. Naming `covariance` or `rho` alone means `correlated-normal`."""
    covariance: Annotated[
        Annotated[str, one_of(laws.PATTERNS), Tag("<pattern>")]
        | Annotated[tuple[tuple[float, ...], ...], Tag("<matrix>")],
        Discriminator(lambda value: "<pattern>" if isinstance(value, str) else "<matrix>"),
    ] = "equicorrelated"
    rho: Annotated[float, Field(gt=-1, lt=1)] = DEFAULT_RHO
    correlation: Literal["pearson", "latent"] = "pearson"
    """With non-normal margins: is `covariance` the columns' correlation, or the copula's?
    With `margins`, it is the copula's unless this is named."""
    margins: Annotated[
        tuple[AnyMargin, ...], Field(max_length=10_000), BeforeValidator(as_sequence)
    ] = ()
    """Each predictor's law. The last one stands for all that follow."""
    x: DesignMatrix | None = None
    """Your own X. `n` and `p` are then its size, unless they are named."""

    @classmethod
    def _add_implied(cls, keys: dict[str, Any]) -> None:
        super()._add_implied(keys)
        if keys.get("x") is not None:
            with under("x"):
                keys["x"] = x = DesignMatrix.parse(keys["x"])
            keys.setdefault("n", x.rows)
            keys.setdefault("p", x.p)
        if "covariance" in keys or "rho" in keys:
            keys.setdefault("design", "correlated-normal")
        if keys.get("margins"):
            keys.setdefault("correlation", "latent")

    def _check_predictors(self) -> None:
        correlated = self.design != laws.IID and not self.x
        what = "the matrix `x`" if self.x else f"design: {self.design}"
        names_rho = self.rho not in (0, DEFAULT_RHO)
        if names_rho and not correlated:
            raise UnusedKey("rho", f"{what} has no use for `rho`")
        if self.covariance not in ("equicorrelated", "independent") and not correlated:
            raise UnusedKey("covariance", f"{what} has no use for `covariance`")
        if names_rho and self.covariance not in ("equicorrelated", "ar1"):
            raise UnusedKey("rho", "rho: this `covariance` has no use for it")
        if self.margins and (self.x or laws.DESIGNS[self.design] != Continuous()):
            raise UnusedKey("margins", f"{what} has margins of its own")
        if self.x and self.design != laws.IID:
            raise UnusedKey("design", f"{what} has no use for `design`, `rho` or `covariance`")
        if self.x and self.width > self.x.p:
            raise InputError(f"p: {self.width} is more than the {self.x.p} predictors of `x`")
        if len(self.margins) > self.width:
            raise InputError(f"margins: there are {len(self.margins)}, but p is {self.width}")
        if not self.x:
            self._check_copula()

    def _check_copula(self) -> None:
        key = "rho"
        if not isinstance(self.covariance, str):
            key = "covariance"
            size = len(self.covariance)
            if size < self.width or any(len(row) != size for row in self.covariance):
                raise InputError(f"covariance: expected a {self.width} × {self.width} matrix")
            if not self.normal_design and not np.allclose(self.covariance_matrix.diagonal(), 1):
                raise InputError("covariance: these margins take correlations, 1 on the diagonal")
        if self._copula.pearson and not self.independent and self.column_count() > self.width:
            raise InputError("correlation: a nominal predictor has no Pearson correlation")
        if not exists(self._copula):
            what = "design with these margins" if self.margins else f"{self.design} design"
            raise InputError(
                f"{key}: no {what} has it; it must give a symmetric, positive definite matrix"
            )

    @property
    def width(self) -> int:
        """The number of predictors drawn."""
        return self.p[-1]

    @property
    def design_name(self) -> str:
        """As outputs give it, and as `where` finds it. With `margins`, it names the copula."""
        if self.x:
            return "resampled" if self.x.resample else "fixed"
        return self.design

    @property
    def pattern(self) -> str:
        """Of the correlations: one of `laws.PATTERNS`, or `given` for a matrix."""
        if self.design == laws.IID:
            return "independent"
        return self.covariance if isinstance(self.covariance, str) else "given"

    @property
    def fixed_design(self) -> bool:
        return self.x is not None and not self.x.resample

    @cached_property
    def normal_design(self) -> bool:
        return self.x is None and all(isinstance(m, Continuous) for m in self._named_margins)

    @property
    def may_be_singular(self) -> bool:
        """Can a data set's columns be dependent by chance?"""
        return self.x.resample if self.x else any(isinstance(m, Discrete) for m in self.margins)

    @cached_property
    def independent(self) -> bool:
        """Is the copula that of independent standard normals?"""
        return self._copula.independent

    @cached_property
    def _named_margins(self) -> tuple[Margin, ...]:
        return self.margins or (laws.DESIGNS[self.design],)

    @property
    def predictor_margins(self) -> tuple[Margin, ...]:
        return repeated(self._named_margins, self.width)

    @cached_property
    def column_predictors(self) -> Ints:
        """Each column's predictor, from 0. Only a factor has several columns."""
        if self.x:
            return self.x.column_predictors[self.x.column_predictors < self.width]
        widths = tuple(margin.columns for margin in self._named_margins)
        return np.repeat(np.arange(self.width), repeated(widths, self.width))

    def column_count(self, p: int = MAX_INEXACT_TERMS) -> int:
        """Of the first p predictors; by default, of all."""
        return int(self.column_predictors.searchsorted(p))

    def _copula_of(self, p: int) -> Copula:
        """Of the first p predictors."""
        covariance: str | bytes = self.pattern
        if covariance == "given":
            covariance = np.array(self.covariance)[:p, :p].tobytes()
        pearson = self.correlation == "pearson" and not self.normal_design
        return Copula(p, covariance, self.rho, self._named_margins * pearson)

    @cached_property
    def _copula(self) -> Copula:
        return self._copula_of(self.width)

    @property
    def covariance_matrix(self) -> Floats:
        """What `covariance` and `rho` describe."""
        return self._copula.stated

    @property
    def mixing(self) -> Floats:
        """The lower triangular L for which L·z is a row of X, before any margin is applied."""
        return mixing(self._copula)

    def x_moments(self, n: int, p: int | None = None) -> tuple[Floats, Floats]:
        """The means and covariance of the first p predictors' columns; by default, of all.

        They are those under the law of X, or over a fixed X's n rows.
        """
        p = p or self.width
        if self.x:
            columns = self.x.columns[: self.column_count(p), : n if self.fixed_design else None]
            return columns.mean(axis=1), np.atleast_2d(np.cov(columns, ddof=0))
        latent = self._copula_of(p).latent
        if self.normal_design:
            return np.zeros(p), latent
        return moments(self.predictor_margins[:p], latent)

    @cached_property
    def column_deviations(self) -> Floats:
        """Each column's standard deviation, under the law of X."""
        _, covariance = self.x_moments(self.n[-1])
        return np.sqrt(covariance.diagonal())
