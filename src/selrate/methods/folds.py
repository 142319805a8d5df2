"""K-fold cross-validation of a path of models. The whole search is repeated in each fold."""

from collections.abc import Callable

import numpy as np

from selrate.generate.streams import Streams
from selrate.methods.data import DataSets, LinearDataSets, Selections
from selrate.methods.paths import Path, least
from selrate.search.linear.regression import FullFit, regress
from selrate.studies.methods import Method
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.lazy import lazy

# A column is constant in a training set if that keeps less than this share of its sum of squares.
_NEGLIGIBLE = 1e-10
_LARGEST_LOGIT = np.log(1e5 - 1)  # as in cv.glmnet, no prediction is surer than 1 − 10⁻⁵


def deal(keys: Keys, n: int, folds: int) -> list[Ints]:
    """Each fold's rows, shaped data sets × its size. Sizes differ by at most one."""
    shuffled = Streams(keys).fork("folds").uniform(n).argsort(axis=1)
    return np.array_split(shuffled, folds, axis=1)


def cross_validate(
    data: DataSets, method: Method, whole: Path, search: Callable[[DataSets], Path]
) -> Selections:
    """The model of the `whole` data's path whose counterparts predict held-out rows best.

    A model competes only if the search reaches it in every fold.
    """
    n = data.model.n
    folds = deal(data.keys, n, method.folds or n)
    training = _LinearTraining if isinstance(data, LinearDataSets) else _Training
    failures = dict(whole.failures)
    total = np.where(whole.losses < np.inf, 0.0, np.inf)
    squares = np.zeros_like(total)  # Σ (a fold's size) × (its mean error)²
    for held in folds:
        fold = training(data, held)
        path = search(fold)
        models = min(total.shape[1], path.losses.shape[1])
        error = np.where(path.losses < np.inf, fold.errors(path), np.inf)[:, :models]
        total = total[:, :models] + error
        if method.one_se:
            squares = squares[:, :models] + error**2 / held.shape[1]
        failures = {r: f"in a fold, {why}" for r, why in path.failures.items()} | failures
    best = least(total)
    if method.one_se:
        best = _within_one_se(total / n, squares / n, best, len(folds))
    return whole.pick(best, failures, data.model.kept)


def _within_one_se(mean: Floats, mean_square: Floats, best: Ints, folds: int) -> Ints:
    """The simplest model whose error is within a standard error of the best's, as in cv.glmnet."""
    at = np.arange(len(best)), best
    with np.errstate(invalid="ignore"):  # a data set that failed has no finite error
        variance = np.maximum(mean_square[at] - mean[at] ** 2, 0)
    threshold = mean[at] + np.sqrt(variance / (folds - 1))
    return (mean <= threshold[:, None]).argmax(axis=1)


class _Training(DataSets):
    """Data sets without the rows of one fold. Their sums are the whole data's less the fold's."""

    def __init__(self, whole: DataSets, held: Ints) -> None:
        self.model = whole.model.at(whole.model.n - held.shape[1], whole.model.penalty)
        self.keys = whole.keys
        self._whole = whole
        self._held = np.arange(len(held))[:, None], held

    @lazy
    def x(self) -> Floats:
        x = np.empty((*self._whole.x.shape[:2], self.model.n))
        # One data set at a time, this is several times as fast as indexing the batch.
        for own, whole, rows in zip(x, self._whole.x, self._others[1], strict=True):
            whole.take(rows, axis=1, out=own, mode="clip")
        return x

    @lazy
    def y(self) -> Floats:
        return self._whole.y[self._others]

    @lazy
    def means(self) -> Floats:
        held = np.column_stack([self._whole.y[self._held].sum(axis=1), self._held_x.sum(axis=1)])
        rest = self._whole.model.n * self._whole.means - held
        return rest * (self.model.has_intercept / self.model.n)

    @lazy
    def deviations(self) -> Floats:
        if not self.model.has_intercept:
            return super().deviations
        whole = self._whole
        held = self._held_x - whole.means[:, None, 1:]
        all_squares = whole.model.n * whole.deviations**2
        squares = all_squares - (held**2).sum(axis=1) - held.sum(axis=1) ** 2 / self.model.n
        return np.sqrt(np.where(squares > _NEGLIGIBLE * all_squares, squares, 0) / self.model.n)

    def errors(self, path: Path) -> Floats:
        """The deviance of the held-out rows under each model."""
        family = self.model.family
        eta = self._predictions(path)
        if family.link == "logit":
            eta.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT, out=eta)
        return family.deviance(self._whole.y[self._held][:, None], eta).sum(axis=-1)

    def _predictions(self, path: Path) -> Floats:
        """Data sets × models × held-out rows."""
        predictions = path.coefficients @ self._held_x.mT
        predictions += path.intercepts[:, :, None]
        return predictions

    @lazy
    def _held_x(self) -> Floats:
        return self._whole.x.mT[self._held]

    @lazy
    def _others(self) -> tuple[Ints, Ints]:
        stays = np.ones(self._whole.y.shape, bool)
        stays[self._held] = False
        return self._held[0], stays.nonzero()[1].reshape(len(self), -1)


class _LinearTraining(_Training, LinearDataSets):
    """With no more columns than rows, only the fold's rows are read."""

    _whole: LinearDataSets

    @lazy
    def noise(self) -> Floats:
        return self._whole.noise[self._others]

    @lazy
    def noise_gram(self) -> Floats:
        whole = self._whole
        noise = whole.noise[self._held] - whole.noise_means[:, :1]
        rows = np.concatenate([noise[..., None], self._held_x - whole.means[:, None, 1:]], axis=2)
        if self.model.has_intercept:
            # One more row moves the products to the training set's own means.
            rows = np.concatenate([rows, rows.sum(axis=1)[:, None] / self.model.n**0.5], axis=1)
        gram = whole.noise_gram - rows.mT @ rows
        constant = _diagonal(gram) < _NEGLIGIBLE * _diagonal(whole.noise_gram)
        gram[constant] = gram.mT[constant] = 0.0
        return gram

    @lazy
    def full_fit(self) -> FullFit:
        """Leaving rows out can make X singular. A slight ridge keeps every column a candidate."""
        ridge = _NEGLIGIBLE * _diagonal(self._whole.noise_gram)
        gram = self.noise_gram + ridge[:, None] * np.eye(ridge.shape[1])
        beta = self.model.beta
        return regress(np.asarray(np.linalg.cholesky(gram), float), len(beta)).with_signal(
            beta, 1.0
        )

    def errors(self, path: Path) -> Floats:
        misses = self._predictions(path)
        misses -= self._whole.y[self._held][:, None]
        return np.einsum("rmi,rmi->rm", misses, misses)


def _diagonal(matrices: Floats) -> Floats:
    return matrices.diagonal(axis1=1, axis2=2)
