"""Selection among logistic or Poisson models of one data set."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, gammaln, logit, xlogy

from selrate.advice.design import Design
from selrate.advice.design.collinearity import triangular_factor
from selrate.advice.fits import DATA_KEY, Fit, in_data_units, in_order
from selrate.advice.limits import ABANDON_WORK, TOO_HARD
from selrate.advice.subsets import Subsets
from selrate.generate.streams import Streams
from selrate.search.glm import GlmSearch, fit_glm, search_glm
from selrate.search.ranking import FAILED, FORCED
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.errors import InputError

_NO_VARIANCE = 1e-8  # a row that a diverging fit predicts this well is predicted perfectly
_NOT_CONVERGED = (
    "A maximum-likelihood fit did not converge, so the models cannot be ranked. Look for extreme "
    "values or nearly collinear columns, and leave them out with --exclude."
)


class GlmSelector:
    """The search sees the intercept as a first, forced column."""

    def __init__(self, design: Design, subsets: Subsets, family: str) -> None:
        self.design, self.subsets, self.family = design, subsets, family
        self.x = np.vstack([np.ones(len(design.y)), design.x.T])
        self.node_work = self.x.size * (len(self.x) + 20.0)
        y, poisson = design.y, family == "poisson"
        self.null_intercept = float(np.log(y.mean()) if poisson else logit(y.mean()))
        # −2·log-likelihood of the saturated model, which the deviance leaves out.
        self.constant = float(2 * np.sum(y - xlogy(y, y) + gammaln(y + 1))) if poisson else 0.0

    @property
    def work(self) -> float:
        return self.node_work * (self.subsets.free + 3)

    def best(self, places: int) -> list[Fit]:
        start = self.null_intercept * np.eye(len(self.x))[0]
        ranking = self._search(self.design.y[None], DATA_KEY, start, None, places).ranking
        if ranking.masks[0, 0, 0] == FAILED:
            raise InputError(_NOT_CONVERGED if np.isnan(ranking.values[0, 0, 0]) else TOO_HARD)
        masks = [int(mask) for mask in ranking.masks[0, 0] if mask != FAILED]
        return in_order([replace(self._fit(self.subsets.columns(m)), mask=m) for m in masks])

    def reselect(self, truth: Fit, streams: Streams) -> tuple[Ints, Flags]:
        means = self._means(truth)
        if self.family == "poisson":
            y = streams.poisson(means)
        else:
            y = (streams.uniform(len(means)) < means).astype(float)
        start = np.array([truth.intercept, *truth.slopes])
        found = self._search(y, streams.fork("ties").states, start, truth.mask, 1)
        return found.ranking.masks[:, 0, 0], found.separated

    def separating_terms(self, columns: Flags) -> list[str]:
        """Terms among `columns` that separate the response, none of which can be spared."""
        if not self._fit(columns).separated:
            return []
        groups = self.design.groups
        for term in np.unique(groups[columns])[::-1]:
            if self._fit(fewer := columns & (groups != term)).separated:
                columns = fewer
        return [self.design.terms[term].name for term in np.unique(groups[columns])]

    def estimable(self, fit: Fit) -> Flags:
        """Which coefficients of a separated fit stay finite: those that the other rows fix."""
        columns = self.subsets.columns(fit.mask)
        means = self._means(fit)
        variance = means if self.family == "poisson" else means * (1 - means)
        rows = self.x[[True, *columns]][:, (variance > _NO_VARIANCE) & (fit.deviance > 0)].T
        _, singular, directions = np.linalg.svd(triangular_factor(rows))
        unfixed = directions[np.count_nonzero(singular > 1e-9 * singular.max(initial=0)) :]
        wanted = in_data_units(self.design, columns)
        return np.linalg.norm(wanted @ unfixed.T, axis=1) < 1e-7 * np.linalg.norm(wanted, axis=1)

    def dispersion(self, fit: Fit) -> float:
        """Pearson's χ² for a degree of freedom, which is near 1 for Poisson counts."""
        means = np.maximum(self._means(fit), _NO_VARIANCE)
        spare = len(means) - self.subsets.columns(fit.mask).sum() - 1
        return float(np.sum((self.design.y - means) ** 2 / means) / spare)

    def _means(self, fit: Fit) -> Floats:
        predictor = fit.intercept + self.design.x @ fit.slopes
        return np.exp(predictor) if self.family == "poisson" else expit(predictor)

    def _search(
        self, y: Floats, keys: Keys, start: Floats, incumbent: int | None, places: int
    ) -> GlmSearch:
        return search_glm(
            self.x[None],
            y,
            self.family,
            np.pad(self.subsets.penalty, (1, 0), mode="edge")[None],
            keys,
            groups=np.array([FORCED, *self.subsets.groups]),
            incumbent=incumbent,
            start=start,
            places=places,
            max_nodes=int(ABANDON_WORK / self.node_work),
        )

    def _fit(self, columns: Flags) -> Fit:
        """Fitted on orthogonal columns, so that near collinearity costs the estimates no digits."""
        x = self.x[[True, *columns]]
        back = np.linalg.inv(triangular_factor(x.T)) * np.sqrt(x.shape[1])
        found = fit_glm((back.T @ x)[None], self.design.y[None], self.family)
        if np.isnan(deviance := float(found.deviance[0])):
            raise InputError(_NOT_CONVERGED)
        estimates, slopes = back @ found.coefficients[0], np.zeros(len(columns))
        slopes[columns] = estimates[1:]
        value = deviance + self.constant + float(self.subsets.penalty[columns.sum()])
        return Fit(
            FAILED, value, deviance, estimates[0], slopes, separated=bool(found.separated[0])
        )
