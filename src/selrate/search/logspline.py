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
from scipy.linalg.lapack import dpotrf, dtrtri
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
        sigma = self._sigma
        r, knots, tangents = _localised(y.ravel(), centre.ravel(), sigma, self.knots)
        curvatures = 2 * sigma**2 * psi.reshape(-1, len(tangents)).T
        slope = sigma * psi_1.ravel() + (curvatures * tangents).sum(axis=0)
        natural = np.vstack([slope, curvatures])
        log_normaliser = moments(natural, knots).log_normaliser
        if not np.isfinite(log_normaliser).all():
            raise InputError("the fitted logspline is not integrable this far from the fitted rows")
        log_density = (natural * statistic(r, knots)).sum(axis=0) - log_normaliser
        return np.exp(log_density).reshape(y.shape)[()] / sigma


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
    shape_products: Floats  # q2 × 1 × n × q2
    knots: int
    tails: Floats  # tails @ θ holds the curvatures of both tails at each distinct shape row
    normal: Floats  # θ of the least-squares normal model


def _localised(y: Floats, centre: Floats, sigma: float, knots: Floats) -> tuple[Floats, ...]:
    """r = (y − centre) / sigma, the K × n knots in r, and the tangents of y²/2 and (y − t)₊²/2.

    In y itself, a strong signal makes y and y² nearly collinear given x. So each row is written
    about its least-squares fit, where B_k is a tangent plus the remainder R_k of `quadrature.py`.
    """
    knots = (knots[:, None] - centre) / sigma
    return (y - centre) / sigma, knots, np.vstack([centre / sigma, np.maximum(-knots, 0)])


class _Likelihood:
    """The log-likelihood of one response, once it is `_localised`.

    The part of the tangents that `location` spans is absorbed into θ_1. This changes the
    parameters linearly and leaves the model as it is.
    """

    def __init__(self, model: _Model, r: Floats, knots: Floats, tangents: Floats) -> None:
        self.model = model
        self.knots = knots
        self.observed = statistic(r, knots)
        self.shape = model.shape.functions
        location = model.location.functions
        self.q1 = len(location)
        tangents = (tangents[:, None] * self.shape).reshape(-1, len(r))
        self.absorbed = tangents @ location.T
        self.slope_design = np.vstack([location, tangents - self.absorbed @ location])

    def evaluate(self, theta: Floats) -> tuple[float, Moments]:
        curvatures = np.dot(theta[self.q1 :].reshape(-1, len(self.shape)), self.shape)
        natural = np.concatenate([theta[None] @ self.slope_design, curvatures])
        fitted = moments(natural, self.knots)
        return np.vdot(natural, self.observed) - fitted.log_normaliser.sum(), fitted

    def derivatives(self, fitted: Moments) -> tuple[Floats, Floats]:
        """The score and the information. θ acts on a row through its slope and its curvatures."""
        _, mean, covariance = fitted
        design = self.slope_design
        q1 = self.q1
        residuals = self.observed - mean
        score = design @ residuals[0]
        score[q1:] += (residuals[1:] @ self.shape.T).ravel()

        # Slope by slope, slope by curvature, and curvature by curvature.
        information = (design * covariance[0, 0]) @ design.T
        cross = (covariance[0, 1:, None] * self.shape).reshape(len(design) - q1, -1) @ design.T
        information[q1:] += cross
        information[:, q1:] += cross.T
        blocks = covariance[1:, 1:] @ self.model.shape_products
        information[q1:, q1:] += blocks.swapaxes(0, 1).reshape(len(cross), -1)
        return score, information


def _fit(y: Floats, model: _Model) -> LogsplineFit:
    location = model.location
    projection = location.functions @ y
    centre = projection @ location.functions
    sigma = float(np.sqrt(np.mean((y - centre) ** 2)))
    edges = np.interp(np.linspace(0, len(y) - 1, model.knots + 2), np.arange(len(y)), np.sort(y))
    knots = edges[1:-1]
    value = np.nan
    theta = np.full(len(model.normal), np.nan)
    first = theta[: len(projection)]
    rest = theta[len(projection) :]
    # An exact fit has no maximum; nor has a spline with a piece that ties have left empty.
    if sigma > _ROUNDING * np.abs(y).max() and (np.diff(edges) > 0).all():
        likelihood = _Likelihood(model, *_localised(y, centre, sigma, knots))
        value, theta[:] = _maximise(likelihood, model.normal)
        # Back from r to y.
        value -= len(y) * np.log(sigma)
        first[:] = (first - rest @ likelihood.absorbed) / sigma
        rest /= 2 * sigma**2
    return LogsplineFit(
        log_likelihood=float(value),
        parameters=len(theta),
        converged=bool(np.isfinite(value)),
        knots=knots,
        location_coefficients=location.to_given @ first,
        shape_coefficients=rest.reshape(model.knots + 1, -1) @ model.shape.to_given.T,
        _least_squares=location.to_given @ projection,
        _sigma=sigma,
    )


def _maximise(likelihood: _Likelihood, theta: Floats) -> tuple[float, Floats | float]:
    """The maximum and its argument by damped Newton steps from a feasible θ; NaN on failure."""
    value, fitted = likelihood.evaluate(theta)
    previous = theta
    for _ in range(_ITERATIONS):
        score, information = likelihood.derivatives(fitted)
        step = _newton_step(score, information, likelihood.model.tails, theta)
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
            if trial > value + _SUFFICIENT * abs(rise):
                break
            step = step / 2
            rise = rise / 2
        else:
            break
        value = trial
        previous = theta
        theta = theta + step
    return np.nan, np.nan


def _newton_step(score: Floats, information: Floats, tails: Floats, theta: Floats) -> Floats | None:
    """Maximise the quadratic model subject to tails @ (θ + step) ≤ 0; None if it is singular."""
    factor, singular = dpotrf(information, lower=True)
    if singular or not np.isfinite(factor).all():
        return None
    whitening = dtrtri(factor, lower=True)[0]
    step = whitening @ score @ whitening
    excess = tails @ (theta + step)
    if excess.max() <= 0:
        return step
    # In whitened coordinates the best feasible step is the nearest. The dual of that least-distance
    # problem is non-negative least squares, with a multiplier for each constraint (Lawson and
    # Hanson 1974, Solving Least Squares Problems, chapter 23).
    normals = whitening @ tails.T
    lengths = np.linalg.norm(normals, axis=0)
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
    return step - correction @ whitening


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
    products = functions[:, None, :, None] * functions.T
    # Only y² curves the left tail; every B_i but the first curves the right.
    sides = np.unique([np.eye(knots + 1)[0], np.ones(knots + 1)], axis=0)
    distinct = functions.T[np.unique(shape, axis=0, return_index=True)[1]]
    tails = np.pad(np.kron(sides, distinct), ((0, 0), (q1, 0)))
    return _Model(location_basis, shape_basis, products, knots, tails, normal)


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
