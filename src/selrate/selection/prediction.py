"""A selected model's predictions, for its own rows or for new ones."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from selrate.datasets.datafile import Data
from selrate.families import family_named
from selrate.selection.design import Design
from selrate.selection.selector import Fit, linear_predictor
from selrate.support.arrays import Floats
from selrate.support.errors import InputError


@dataclass(frozen=True)
class FittedModel:
    design: Design
    fit: Fit

    def predict(self, data: Data | None, scale: str) -> pd.Series | pd.DataFrame:
        if scale not in ("response", "link"):
            raise InputError(f"`scale=` must be 'response' or 'link', not {scale!r}.")
        design = self.design
        family = design.family
        x, offset, rows = (
            (design.x, design.offset, design.rows) if data is None else self._read(data)
        )
        predictor = linear_predictor(design, self.fit, x, offset)
        if scale == "link":
            if family.has_thresholds:  # in the data's units they, not η, take the columns' means
                predictor += self.fit.coefficients[0, 1:] @ (design.centre / design.scale)
            if family.response == "unordered":
                return pd.DataFrame(predictor[0].T, rows, design.categories[1:])
            return pd.Series(predictor, rows, name=design.response)
        family = family.at(self.fit.nuisance)
        with np.errstate(invalid="ignore"):
            if family.categories:
                chances = family.probabilities(predictor)  # type: ignore[attr-defined]
                return pd.DataFrame(chances.reshape(-1, len(rows)).T, rows, design.categories)
            if "trials" in family.settings:
                family = family_named(family.name, trials=1)
            return pd.Series(family.mean(predictor), rows, name=design.response)

    def residuals(self) -> pd.Series | pd.DataFrame:
        design = self.design
        fitted = self.predict(None, "response")
        if fitted.ndim == 2:
            return (design.y[:, None] == np.arange(len(design.categories))) - fitted
        return design.y / design.trials - fitted

    def _read(self, data: Data) -> tuple[Floats, Floats | None, pd.Index]:
        design = self.design
        model = self.fit.model
        selected = [term.name for term in compress(design.terms, model)]
        made, complete, rows = design.recipe.read(data, selected)
        x = np.array([made.columns[name] for name in design.columns], float).T
        x = (x - design.centre) / design.scale
        x[:, ~model[design.groups]] = 0
        x[~complete] = np.nan
        return x, made.offset, data.index if isinstance(data, pd.DataFrame) else rows
