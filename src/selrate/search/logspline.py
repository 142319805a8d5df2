"""The logspline response model (Joo, Casella and Wells, eq. 1), fitted by maximum likelihood.

    f(y | x) = exp(Σ_i ψ_i(x) B_i(y) − c(x)),    ψ_i(x) = Σ_j θ_ij A_ij(x),

with B = (y, y², (y − t_1)₊², …, (y − t_K)₊²). The log-likelihood is concave in θ, and f is
integrable only if neither tail of log f curves upward: linear constraints, which Newton's method
keeps. The maximum often lies on one of them, where that tail is exponential.
"""

from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.optimize import nnls

from selrate.search.quadrature import Moments, moments, statistic
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.rank import orthonormal

# Newton's method stops when its quadratic model promises less log-likelihood than this. With no
# maximum the log-likelihood grows like a logarithm, and the promise stays near 1/2 or above.
_TOLERANCE = 1e-8
_ITERATIONS = 100
_HALVINGS = 50
_SUFFICIENT = 1e-4  # a step is halved until it gains this share of what its slope promises
_ROUNDING = 100 * np.finfo(float).eps
_IN_SPAN = 1e-8  # how near the shape basis must come to the constant


@dataclass(frozen=True, eq=False)
class LogsplineFit:
    """A fitted logspline model. Unless it `converged`, likelihood and coefficients are NaN.

    ψ_1(x) is `location_row @ location_coefficients`, and `shape_coefficients @ shape_row` holds
    the multipliers of y² and of (y − t)₊² for each t in `knots`.
    """

    log_likelihood: float
    parameters: int
    converged: bool
    knots: Floats
    location_coefficients: Floats
    shape_coefficients: Floats
    _least_squares: Floats = field(repr=False)
    _sigma: float = field(repr=False)

    def density(self, y: ArrayLike, location: ArrayLike, shape: ArrayLike | None = None) -> Floats:
        """f(y | x), given one row or many of each x basis. The rows broadcast against y."""
        if not self.converged:
            raise InputError("this logspline fit did not converge, so it has no density")
        y = _finite(y, "y")
        location = _rows(location, "location", len(self.location_coefficients))
        shape = _rows([1.0] if shape is None else shape, "shape", self.shape_coefficients.shape[1])
        try:
            y, centre, psi_1, _ = np.broadcast_arrays(
                y,
                location @ self._least_squares,
                location @ self.location_coefficients,
                shape[..., 0],
            )
        except ValueError:
            raise InputError("y, location and shape have different numbers of rows") from None
        psi = np.broadcast_to(shape @ self.shape_coefficients.T, (*y.shape, len(self.knots) + 1))
        psi = psi.reshape(-1, psi.shape[-1]).T
        log_density = self._log_density(y.ravel(), centre.ravel(), psi_1.ravel(), psi)
        return np.exp(log_density).reshape(y.shape)[()]

    def _log_density(self, y: Floats, centre: Floats, psi_1: Floats, psi: Floats) -> Floats:
        sigma = self._sigma
        knots = (self.knots[:, None] - centre) / sigma
        curvature = 2 * sigma**2 * psi
        slope = sigma * psi_1 + (curvature * _tangents(centre / sigma, knots)).sum(axis=0)
        log_normaliser = moments(slope, curvature, knots).log_normaliser
        if not np.isfinite(log_normaliser).all():
            raise InputError("the fitted logspline is not integrable this far from the fitted rows")
        terms = np.vstack([slope, curvature]) * statistic((y - centre) / sigma, knots)
        return terms.sum(axis=0) - log_normaliser - np.log(sigma)


def logspline_size(q1: int, q2: int, knots: int) -> int:
    """J, the number of parameters, with q1 location columns, q2 shape columns and knots in y."""
    return q1 + (1 + knots) * q2


def fit_logspline(
    y: ArrayLike, location: ArrayLike, shape: ArrayLike | None = None, *, knots: int = 0
) -> LogsplineFit:
    """Fit eq. 1 by maximum likelihood.

    `location` (n × q1) is the x basis of B_1(y) = y. `shape` (n × q2) is the x basis of every
    other B_i; it must span the constant, which is the default. `knots` counts the knots in y,
    which lie at equally spaced quantiles. With none, and the default shape, the model is normal
    regression on `location`.
    """
    y = _finite(y, "y")
    if y.ndim != 1:
        raise InputError(f"y must be a vector, not an array of shape {y.shape}")
    model = _model(len(y), location, shape, knots)
    if np.ptp(y) == 0:
        raise InputError("y is constant, so it has no density")
    return _fit(y, model)


def log_likelihoods(
    ys: ArrayLike, location: ArrayLike, shape: ArrayLike | None = None, knots: int = 0
) -> Floats:
    """The maximised log-likelihood of each row of `ys` (replicates × n); NaN where a fit fails."""
    ys = _finite(ys, "ys")
    if ys.ndim != 2:
        raise InputError(f"ys must be a replicates × n matrix, not an array of shape {ys.shape}")
    model = _model(ys.shape[1], location, shape, knots)
    return np.array([_fit(y, model).log_likelihood for y in ys], dtype=float)


class _Basis(NamedTuple):
    """Orthonormal functions (q × n) that span an x basis: `(basis @ to_given).T`."""

    functions: Floats
    to_given: Floats


class _Model(NamedTuple):
    """What all responses on the same bases share."""

    location: _Basis
    shape: _Basis
    shape_products: Floats  # n × q2²
    knots: int
    tails: Floats  # tails @ θ holds the curvatures of both tails at each distinct shape row
    normal: Floats  # θ of the least-squares normal model


class _Likelihood:
    """The log-likelihood of one response, in coordinates that keep it well conditioned.

    In y itself, a strong signal makes y and y² nearly collinear given x. So each row is written in
    r = (y − centre) / sigma, about its least-squares fit. There B_k is a tangent plus a remainder
    R_k, and the part of the tangent that `location` spans is absorbed into θ_1. This changes the
    parameters linearly and leaves the model as it is.
    """

    def __init__(self, r: Floats, centre: Floats, knots: Floats, model: _Model) -> None:
        """`centre` and the K × n `knots`, which are measured from it, are in units of sigma."""
        self.model = model
        self.knots = knots
        location = model.location.functions
        shape = model.shape.functions
        tangents = (_tangents(centre, knots)[:, None] * shape).reshape(-1, len(r))
        self.absorbed = tangents @ location.T
        self.slope_design = np.vstack([location, tangents - self.absorbed @ location])
        self.q1 = len(location)
        self.sufficient = self._total(statistic(r, knots))

    def evaluate(self, theta: Floats) -> tuple[float, Moments]:
        shape = self.model.shape.functions
        curvature = np.dot(theta[self.q1 :].reshape(-1, len(shape)), shape)
        fitted = moments(theta @ self.slope_design, curvature, self.knots)
        return float(theta @ self.sufficient - fitted.log_normaliser.sum()), fitted

    def score(self, fitted: Moments) -> Floats:
        return self.sufficient - self._total(fitted.mean)

    def information(self, fitted: Moments) -> Floats:
        """The covariance of θ's statistic. θ acts on a row through its slope and its curvatures,
        so there are three parts: slope by slope, slope by curvature, curvature by curvature."""
        design = self.slope_design
        shape = self.model.shape.functions
        covariance = fitted.covariance
        q1 = self.q1
        q2 = len(shape)
        count = len(covariance) - 1
        information = (design * covariance[0, 0]) @ design.T
        cross = (covariance[0, 1:, None] * shape).reshape(count * q2, -1) @ design.T
        blocks = (covariance[1:, 1:] @ self.model.shape_products).reshape(count, count, q2, q2)
        information[q1:] += cross
        information[:, q1:] += cross.T
        information[q1:, q1:] += blocks.swapaxes(1, 2).reshape(count * q2, -1)
        return information

    def _total(self, by_row: Floats) -> Floats:
        """Sum rows of (r, R_0, …, R_K) into the statistic that multiplies θ."""
        total = self.slope_design @ by_row[0]
        total[self.q1 :] += (by_row[1:] @ self.model.shape.functions.T).ravel()
        return total


def _tangents(centre: Floats, knots: Floats) -> Floats:
    """The slopes of y²/2 and each (y − t)₊²/2 at the centre, from which `knots` are measured."""
    return np.vstack([centre, np.maximum(-knots, 0)])


def _fit(y: Floats, model: _Model) -> LogsplineFit:
    location = model.location
    shape = model.shape
    projection = location.functions @ y
    centre = projection @ location.functions
    sigma = float(np.sqrt(np.mean((y - centre) ** 2)))
    edges = np.interp(np.linspace(0, len(y) - 1, model.knots + 2), np.arange(len(y)), np.sort(y))
    knots = edges[1:-1]
    value = np.nan
    linear = np.full(len(projection), np.nan)
    quadratic = np.full((model.knots + 1, len(shape.functions)), np.nan)
    # An exact fit has no maximum; nor has a spline with a piece that ties have left empty.
    if sigma > _ROUNDING * np.abs(y).max() and (np.diff(edges) > 0).all():
        likelihood = _Likelihood(
            (y - centre) / sigma, centre / sigma, (knots[:, None] - centre) / sigma, model
        )
        value, theta = _maximise(likelihood, model.normal)
        value -= len(y) * np.log(sigma)
        # Back from the coordinates of `_Likelihood` to y and the given bases.
        first = theta[: len(linear)]
        rest = theta[len(linear) :]
        linear = location.to_given @ (first - rest @ likelihood.absorbed) / sigma
        quadratic = rest.reshape(quadratic.shape) @ shape.to_given.T / (2 * sigma**2)
    return LogsplineFit(
        log_likelihood=float(value),
        parameters=len(model.normal),
        converged=bool(np.isfinite(value)),
        knots=knots,
        location_coefficients=linear,
        shape_coefficients=quadratic,
        _least_squares=location.to_given @ projection,
        _sigma=sigma,
    )


def _maximise(likelihood: _Likelihood, theta: Floats) -> tuple[float, Floats]:
    """The maximum and its argument by damped Newton steps from a feasible θ; NaN on failure."""
    tails = likelihood.model.tails
    failure = np.nan, np.full_like(theta, np.nan)
    value, fitted = likelihood.evaluate(theta)
    if not np.isfinite(value):
        return failure
    previous = theta
    for _ in range(_ITERATIONS):
        score = likelihood.score(fitted)
        step = _newton_step(score, likelihood.information(fitted), tails, theta)
        if step is None:
            # A step can end where one row is barely integrable, and its moments swamp the rest.
            theta = (previous + theta) / 2
            value, fitted = likelihood.evaluate(theta)
            continue
        rise = score @ step
        if abs(rise) < 2 * _TOLERANCE:
            return value, theta
        for _ in range(_HALVINGS):
            trial, fitted = likelihood.evaluate(theta + step)
            if np.isfinite(trial) and trial > value + _SUFFICIENT * abs(rise):
                break
            step = step / 2
            rise = rise / 2
        else:
            return failure
        value = trial
        previous = theta
        theta = theta + step
    return failure


def _newton_step(score: Floats, information: Floats, tails: Floats, theta: Floats) -> Floats | None:
    """Maximise the quadratic model subject to tails @ (θ + step) ≤ 0; None if it is singular."""
    factor, singular = dpotrf(information, lower=True)
    if singular or not np.isfinite(factor).all():
        return None
    whitened = dtrtrs(factor, score, lower=True)[0]
    step = dtrtrs(factor, whitened, lower=True, trans=1)[0]
    excess = tails @ (theta + step)
    if excess.max() <= 0:
        return step
    # In whitened coordinates the best feasible step is the nearest. The dual of that least-distance
    # problem is non-negative least squares, with a multiplier for each constraint (Lawson and
    # Hanson 1974, Solving Least Squares Problems, chapter 23).
    normals = dtrtrs(factor, tails.T, lower=True)[0]
    lengths = np.sqrt((normals * normals).sum(axis=0))
    distances = excess / lengths
    farthest = distances.max()
    system = np.vstack([normals / lengths, distances / farthest])
    target = np.zeros(len(system))
    target[-1] = 1
    try:
        multipliers, residual = nnls(system, target)
    except RuntimeError:
        return None
    if residual == 0:
        return None
    correction = system[:-1] @ multipliers * (farthest / residual**2)
    return dtrtrs(factor, whitened - correction, lower=True, trans=1)[0]


def _model(n: int, location: ArrayLike, shape: ArrayLike | None, knots: int) -> _Model:
    if isinstance(knots, bool) or not isinstance(knots, Integral) or knots < 0:
        raise InputError(f"knots must be a whole number, 0 or more, not {knots!r}")
    location = _matrix(location, "location", n)
    shape = _matrix(np.ones((n, 1)) if shape is None else shape, "shape", n)
    q1 = location.shape[1]
    q2 = shape.shape[1]
    size = logspline_size(q1, q2, knots)
    if n < size:
        raise InputError(f"too few rows: {n}, for a logspline with {size} parameters")
    location_basis = _orthonormal(location, "location")
    shape_basis = _orthonormal(shape, "shape")
    functions = shape_basis.functions
    constant = functions.sum(axis=1)
    if not np.allclose(constant @ functions, 1, rtol=0, atol=_IN_SPAN):
        raise InputError("shape must span the constant: add a column of ones")
    normal = np.zeros(size)
    normal[q1 : q1 + q2] = -constant
    products = (functions[:, None] * functions).reshape(q2 * q2, n).T
    distinct = functions.T[np.unique(shape, axis=0, return_index=True)[1]]
    return _Model(location_basis, shape_basis, products, knots, _tails(q1, distinct, knots), normal)


def _tails(q1: int, shape_rows: Floats, knots: int) -> Floats:
    """Only y² curves the left tail; every B_i but the first curves the right."""
    sides = np.unique([np.eye(knots + 1)[0], np.ones(knots + 1)], axis=0)
    return np.pad(np.kron(sides, shape_rows), ((0, 0), (q1, 0)))


def _orthonormal(basis: Floats, name: str) -> _Basis:
    functions = np.ascontiguousarray(orthonormal(basis).T)
    columns = basis.shape[1]
    if len(functions) < columns:
        raise InputError(f"{name} is rank deficient: {columns} columns of rank {len(functions)}")
    return _Basis(functions, np.asarray(np.linalg.inv(functions @ basis), float))


def _finite(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(values, dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} contains NaN or infinity")
    return array


def _matrix(values: ArrayLike, name: str, n: int) -> Floats:
    array = _finite(values, name)
    if array.ndim != 2 or len(array) != n or array.shape[1] == 0:
        raise InputError(
            f"{name} must be a matrix with {n} rows, one for each y, and at least one column, "
            f"not an array of shape {array.shape}"
        )
    return array


def _rows(values: ArrayLike, name: str, columns: int) -> Floats:
    array = _finite(values, name)
    if array.shape[-1:] != (columns,):
        raise InputError(f"{name} must have {columns} columns, as in the fit, not {array.shape}")
    return array
