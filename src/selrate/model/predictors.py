"""The law of X in a subset study: a Gaussian copula with any margins, or the user's own matrix."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from selrate.model import laws
from selrate.model.margins import (
    AnyMargin,
    Continuous,
    Discrete,
    Margin,
    latent_correlation,
    moments,
)
from selrate.model.matrix import DesignMatrix
from selrate.model.schema import Grid, Strict, as_sequence, one_of
from selrate.model.variation import UnusedKey
from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError

DEFAULT_RHO = 0.85


class Predictors(Strict):
    p: Grid
    """Numbers of predictors. A smaller p uses the first of them."""
    design: Annotated[str, one_of(laws.DESIGNS)] = "iid-normal"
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

    @model_validator(mode="before")
    @classmethod
    def _implied(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if value.get("x") is not None:
            try:
                x = DesignMatrix.parse(value["x"])
            except InputError as error:
                raise InputError(f"x: {error}") from None
            value = {"n": x.rows, "p": x.p} | value | {"x": x}
        if {"covariance", "rho"} & set(value):
            value = {"design": "correlated-normal"} | value
        return {"correlation": "latent"} | value if value.get("margins") else value

    def _check_predictors(self) -> None:
        correlated = laws.DESIGNS[self.design].correlated and self.x is None
        what = "the matrix `x`" if self.x else f"design: {self.design}"
        if self.rho not in (0, DEFAULT_RHO) and not correlated:
            raise UnusedKey("rho", f"{what} has no use for `rho`")
        if self.covariance not in ("equicorrelated", "independent") and not correlated:
            raise UnusedKey("covariance", f"{what} has no use for `covariance`")
        if self.rho not in (0, DEFAULT_RHO) and self.covariance not in ("equicorrelated", "ar1"):
            raise UnusedKey("rho", "rho: this `covariance` has no use for it")
        if self.margins and (self.x or laws.DESIGNS[self.design].margin):
            raise UnusedKey("margins", f"{what} has margins of its own")
        if self.x and self.design != "iid-normal":
            raise UnusedKey("design", f"{what} has no use for `design`, `rho` or `covariance`")
        if self.x and self.width > self.x.p:
            raise InputError(f"p: {self.width} is more than the {self.x.p} predictors of `x`")
        if len(self.margins) > self.width:
            raise InputError(f"margins: there are {len(self.margins)}, but p is {self.width}")
        _ = self.x or self.mixing

    @property
    def width(self) -> int:
        """The number of predictors drawn."""
        return self.p[-1]

    @property
    def design_name(self) -> str:
        """As outputs give it."""
        if self.x:
            return "resampled" if self.x.resample else "fixed"
        return self.design

    @property
    def fixed_design(self) -> bool:
        return self.x is not None and not self.x.resample

    @cached_property
    def normal_design(self) -> bool:
        return self.x is None and all(isinstance(m, Continuous) for m in self.predictor_margins)

    @property
    def may_be_singular(self) -> bool:
        """Can a data set's columns be dependent by chance?"""
        return self.x.resample if self.x else any(isinstance(m, Discrete) for m in self.margins)

    @cached_property
    def independent(self) -> bool:
        """Is the copula that of independent standard normals?"""
        return np.array_equal(self.mixing, np.eye(self.width))

    @cached_property
    def predictor_margins(self) -> tuple[Margin, ...]:
        named = self.margins or (laws.DESIGNS[self.design].margin or Continuous(),)
        return (*named, *named[-1:] * self.width)[: self.width]

    @cached_property
    def column_predictors(self) -> Ints:
        """Each column's predictor, from 0. Only a factor has several columns."""
        if self.x:
            return self.x.column_predictors[self.x.column_predictors < self.width]
        return np.repeat(np.arange(self.width), [m.columns for m in self.predictor_margins])

    def column_count(self, p: int | None = None) -> int:
        """Of the first p predictors; by default, of all."""
        return self._column_edges[self.width if p is None else p]

    @cached_property
    def _column_edges(self) -> list[int]:
        """Predictor j has the columns from edge j up to edge j + 1."""
        return np.searchsorted(self.column_predictors, np.arange(self.width + 1)).tolist()

    @property
    def covariance_matrix(self) -> Floats:
        """What `covariance` and `rho` describe."""
        if not isinstance(self.covariance, str):
            size = len(self.covariance)
            if size < self.width or any(len(row) != size for row in self.covariance):
                raise InputError(f"covariance: expected a {self.width} × {self.width} matrix")
            return np.array(self.covariance)[: self.width, : self.width]
        pattern = self.covariance if laws.DESIGNS[self.design].correlated else "independent"
        column = np.arange(float(self.width))
        return laws.PATTERNS[pattern](self.rho, np.abs(column[:, None] - column))

    @cached_property
    def mixing(self) -> Floats:
        """The lower triangular L for which L·z is a row of X, before any margin is applied."""
        key = "rho" if isinstance(self.covariance, str) else "covariance"
        matrix = self.covariance_matrix
        if not self.normal_design and not np.allclose(matrix.diagonal(), 1):
            raise InputError("covariance: these margins take correlations, 1 on the diagonal")
        correlated = np.count_nonzero(matrix) > self.width
        if correlated and not self.normal_design and self.correlation == "pearson":
            if self.column_count() > self.width:
                raise InputError("correlation: a nominal predictor has no Pearson correlation")
            matrix = latent_correlation(self.predictor_margins, matrix)
        if (matrix.diagonal() > 0).all():
            spread = np.sqrt(matrix.diagonal())
            scaled = matrix / spread / spread[:, None]
            if np.allclose(scaled, scaled.T) and np.linalg.eigvalsh(scaled)[0] > 1e-8:
                return np.linalg.cholesky(matrix).astype(float)
        raise InputError(
            f"{key}: no {'design with these margins' if self.margins else f'{self.design} design'} "
            "has it; it must give a symmetric, positive definite matrix"
        )

    def x_moments(self, n: int) -> tuple[Floats, Floats]:
        """The columns' means and covariance: under the law of X, or over a fixed X's n rows."""
        if self.x:
            columns = self.x.columns[: self.column_count(), : n if self.fixed_design else None]
            return columns.mean(axis=1), np.atleast_2d(np.cov(columns, ddof=0))
        if self.normal_design:
            return np.zeros(self.width), self.covariance_matrix
        return moments(self.predictor_margins, self.mixing @ self.mixing.T)
