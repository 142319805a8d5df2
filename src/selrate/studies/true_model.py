"""How y depends on X in a subset study, and so which of the candidates is correct."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag

from selrate.studies.predictors import Predictors
from selrate.studies.variation import UnusedKey
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.schema import Count, Grid, as_sequence

Coefficient = Annotated[float, Field(ge=-1e9, le=1e9)]
Coefficients = Annotated[
    Annotated[Coefficient, Tag("<one>")] | Annotated[tuple[Coefficient, ...], Tag("<several>")],
    Discriminator(
        lambda value: "<several>" if isinstance(value, list | tuple | np.ndarray) else "<one>"
    ),
]


class TrueModel(Predictors):
    candidates: Literal["all-subsets", "nested"] = "all-subsets"
    """Every subset, or the first 0, 1, …, p predictors."""
    beta: Annotated[tuple[Coefficients, ...], BeforeValidator(as_sequence)]
    """The first predictors' coefficients; the rest are zero. A factor, or any predictor of a
    multinomial response, may have a list of them."""
    p_true: Grid | None = None
    """Study several true models at once: each keeps this many of beta's coefficients."""
    intercept: Coefficients | None = None
    """The true intercept. When set, to 0 too, every candidate estimates one."""
    snr: Annotated[float, Field(ge=1e-9, le=1e9)] | None = None
    """Linear: Var(Xβ) / Var(σε), in place of `sigma`."""
    keep: Annotated[tuple[Count, ...], BeforeValidator(as_sequence)] = ()
    """The predictors, from 1, that every candidate holds."""

    def _check_signal(self) -> None:
        largest = max(self.truths)
        if largest > len(self.beta):
            raise InputError(f"p_true: {largest} exceeds the length of beta")
        if largest > self.width:
            raise InputError(f"p: {self.width} is fewer than beta's {largest} predictors")
        if max(self.keep, default=0) > self.p[0]:
            raise InputError(f"keep: there is no predictor {max(self.keep)} at p = {self.p[0]}")
        gap = self.true_size(largest) < largest
        if gap and self.p_true:
            raise InputError("p_true: it counts beta's first coefficients, so none may be zero")
        if gap and self.candidates == "nested":
            raise InputError("beta: with a zero before its end, the true model is not nested")
        if np.size(self.intercept or 0) not in (1, self.response_family.linear_predictors):
            raise InputError("intercept: expected one, or one for each category after the first")
        if self.response_family.has_thresholds and self.has_intercept:
            raise UnusedKey(
                "intercept", "intercept: an ordinal model has `thresholds` in its place"
            )
        self.coefficients(largest, largest)  # refuses a list of the wrong length
        if self.snr is None:
            return
        if not self.is_linear:
            raise UnusedKey("snr", "snr: only linear studies have one")
        if self.sigma != 1:
            raise UnusedKey("sigma", "sigma: `snr` sets it; name one of the two")
        if not self.error_scale(min(self.truths), max(self.n[0], 2)) > 0:
            raise InputError("snr: Xβ does not vary, so there is no signal")

    @property
    def has_intercept(self) -> bool:
        return self.intercept is not None

    @property
    def has_constant(self) -> bool:
        """Does every candidate take up a shift in a column, by an intercept or by thresholds?"""
        return self.has_intercept or self.response_family.has_thresholds

    @cached_property
    def _has_effect(self) -> list[bool]:
        return [any(effect) if isinstance(effect, tuple) else effect != 0 for effect in self.beta]

    @cached_property
    def truths(self) -> tuple[int, ...]:
        """For each true model, how many of beta's coefficients it keeps."""
        return self.p_true or (len(np.trim_zeros(self._has_effect, "b")),)

    @cached_property
    def cells(self) -> list[tuple[int, int]]:
        """(p, truth) for every combination that is studied at each n."""
        return [(p, truth) for p in self.p for truth in self.truths if truth <= p]

    def true_size(self, truth: int) -> int:
        """p*: how many predictors have an effect."""
        return sum(self._has_effect[:truth])

    def kept(self, p: int) -> Flags:
        kept = np.zeros(p, bool)
        kept[[j - 1 for j in self.keep]] = True
        return kept

    def true_model(self, p: int, truth: int) -> Flags:
        """The predictors of the correct model: those with an effect, and the kept ones."""
        model = self.kept(p)
        model[:truth] |= np.array(self._has_effect[:truth], bool)
        return model

    @property
    def correct_model(self) -> Flags:
        """The `true_model` of a study that has one cell."""
        return self.true_model(*self.cells[0])

    def coefficients(self, p: int, truth: int) -> Floats:
        """Of each column; in a multinomial study, a row of them for each category but the first."""
        family = self.response_family
        beta = np.zeros((family.linear_predictors, self.column_count(p)))
        for j, effect in enumerate(self.beta[:truth]):
            own = beta[:, self.column_count(j) : self.column_count(j + 1)]
            if own.size == 1 and isinstance(effect, float):  # the usual case, made quick
                own += effect
            elif isinstance(effect, float):
                # One number is the last level's effect on the last category; the rest rise to it.
                own += effect * np.outer(*(np.arange(1, size + 1) / size for size in own.shape))
            elif len(effect) == own.size:
                own += np.reshape(effect, own.shape)
            else:
                raise InputError(f"beta.{j}: expected one coefficient, or a list of {own.size}")
        return beta if family.linear_predictors > 1 else beta[0]

    def error_scale(self, truth: int, n: int) -> float:
        """σ: `sigma`, or what gives this true model the `snr`."""
        if self.snr is None:
            return self.sigma
        p = max(truth, 1)  # the predictors after these have no effect
        beta = self.coefficients(p, truth)
        _, covariance = self.x_moments(n, p)
        signal = beta @ covariance @ beta
        if self.fixed_design:
            signal *= n / (n - 1)  # the sample variance
        return float(np.sqrt(signal / self.snr / self.error_law.variance))
