"""What every family of responses provides."""

import inspect
from typing import Any, ClassVar, Literal, Protocol, Self

import numpy as np

from selrate.support.arrays import Flags, Floats, Ints


class Draws(Protocol):
    """Random streams, one a replicate. Each method returns an array with a row a replicate."""

    def uniform(self, size: int) -> Floats: ...
    def normal(self, size: int) -> Floats: ...
    def chisquare(self, df: float, size: int) -> Floats: ...
    def gamma(self, shape: float, size: int) -> Floats: ...
    def poisson(self, means: Floats) -> Floats: ...
    def binomial(self, trials: Floats, probabilities: Floats) -> Floats: ...


class Family:
    """The law of a response, given its linear predictor η.

    A family of your own needs a `name`, `draw`, `mean` and `likelihood`. Register it with
    `FAMILIES.register`, and studies, `rate`, `plan` and `select` take its name.

    Examples
    --------
    >>> import math
    >>> class Exponential(Family):
    ...     name = "exponential"
    ...
    ...     def mean(self, eta):
    ...         return np.exp(eta)
    ...
    ...     def draw(self, eta, streams):
    ...         return self.mean(eta) * streams.gamma(1, eta.shape[-1])
    ...
    ...     @staticmethod
    ...     def likelihood(y, eta):
    ...         ratio = y * math.exp(-eta)
    ...         return -eta - ratio, ratio - 1, -ratio
    >>> Exponential().parameters(columns=3, intercept=True)
    4
    """

    name: ClassVar[str]
    label: ClassVar[str]
    """What exhibits call it; by default the name, capitalised."""
    settings: ClassVar[tuple[str, ...]] = ()
    """The keys of a study that it takes, as attributes. The class's own are their defaults."""
    response: ClassVar[Literal["number", "count", "binary", "ordered", "unordered"]] = "number"
    """How a column is coded for it. Two or more categories become 0, 1, …"""
    needs: ClassVar[str] = "numbers"
    """The responses that `invalid` accepts, in words."""
    least_squares: ClassVar[bool] = False
    """Whether it is fitted by least squares, and not by Newton's method."""
    link: ClassVar[str | None] = None
    """`logit` or `log`, if η is that function of a row's or a trial's mean."""
    has_thresholds: ClassVar[bool] = False
    """Whether every model estimates thresholds, which take the intercept's place."""
    has_several_maxima: ClassVar[bool] = False
    """Whether fits must scan the profile of a dispersion, as `search/glm/dispersion.py` does."""
    categories: int = 0
    """How many the response has, if a data set that lacks some is fitted as `restricted` says."""

    likelihood: ClassVar[Any] = None
    """A static method: one row's log-likelihood at (y, η), and its first two derivatives in η.
    It must be concave in η, and written in the Python that numba compiles. Any further arguments
    are named after its `settings`, which a fit then takes as known."""
    evaluate: ClassVar[Any] = None
    """In place of `likelihood`, a kernel for all rows at once, as `rows.py` describes."""
    excess: ClassVar[Any] = None
    """The kernel of a certified bound, as `rows.py` describes. It only saves time."""

    def __init__(self, **settings: Any) -> None:
        vars(self).update(settings)

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls) and "label" not in vars(cls):
            cls.label = cls.name.replace("-", " ").capitalize()
        # A probit family that is derived from the logistic one does not inherit its link.
        if "mean" in vars(cls) and "link" not in vars(cls):
            cls.link = None

    @property
    def linear_predictors(self) -> int:
        """How many coefficients a column has."""
        return 1

    @property
    def nuisance(self) -> tuple[str, ...]:
        """The names of the parameters that every model estimates beside its coefficients."""
        return ()

    @property
    def known_settings(self) -> tuple[Any, ...]:
        """The values of those that `likelihood` takes after y and η."""
        names = list(inspect.signature(self.likelihood).parameters) if self.likelihood else []
        return tuple(getattr(self, name) for name in names if name in self.settings)

    def _row_likelihood(self, y: Floats | float, eta: Floats) -> tuple[Floats, Floats, Floats]:
        known = self.known_settings
        return np.vectorize(lambda y, eta: type(self).likelihood(y, eta, *known))(y, eta)

    @property
    def is_plain(self) -> bool:
        """Has it one linear predictor, and nothing else to fit by iteration?"""
        return self.least_squares or not (self.nuisance or self.response == "unordered")

    def stands_in_for(self, other: "Family") -> bool:
        """Can it be fitted to the other's responses, with coefficients that mean the same?"""
        alike = (self.response, self.link) == (other.response, other.link)
        return self.name == other.name or (alike and self.link is not None)

    def fits_intercept(self, intercept: bool) -> bool:
        """Whether a model with this setting has a coefficient for a column of ones."""
        return bool(intercept) and not self.has_thresholds

    def parameters(self, columns: Any, intercept: bool) -> Any:
        """J, the number of parameters of a model with this many columns, a number or an array."""
        coefficients = columns + self.fits_intercept(intercept)
        return self.linear_predictors * coefficients + len(self.nuisance)

    def at(self, nuisance: Floats) -> Self:
        """The family with these estimates as its settings, to draw from a fitted model."""
        return self

    def overdispersed(self, dispersion: float) -> "Family | None":
        """A law with this one's mean and so many times its variance, if it has one to draw from."""
        return None

    def restricted(self, seen: Flags) -> tuple[Self, Ints, Ints]:
        """The family of the categories that a data set has, as R fits it.

        Also where this family's linear predictors and nuisance parameters are among that one's;
        −1 for those that have no finite estimate.
        """
        raise NotImplementedError(f"the family {self.name} has `categories` but no `restricted`")

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        """Responses, replicates × n. η is replicates × n, or n numbers that all share."""
        raise NotImplementedError(f"the family {self.name} has no `draw`")

    def mean(self, eta: Floats) -> Floats:
        raise NotImplementedError(f"the family {self.name} has no `mean`")

    def information(self, eta: Floats) -> Floats:
        """Each row's Fisher information about its η.

        The default is exact for a binary response, and whenever the log-likelihood is linear in y,
        as in every generalised linear model.
        """
        likelihood = self._row_likelihood
        mean = self.mean(eta)
        if self.response == "binary":
            return -mean * likelihood(1.0, eta)[2] - (1 - mean) * likelihood(0.0, eta)[2]
        return -likelihood(mean, eta)[2]

    def joint_information(self, eta: Floats) -> Floats:
        """… × n × k × k: each row's information about its linear predictors, then any thresholds.

        A dispersion is orthogonal to the linear predictor, and is left out.
        """
        return self.information(eta)[..., None, None]

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        """Each row's −2·log-likelihood less its `constant`. It needs a family that `is_plain`."""
        return -2 * self._row_likelihood(y, eta)[0]

    def invalid(self, y: Floats) -> Flags:
        """Which responses the family cannot have."""
        return ~np.isfinite(y)

    def check(self, y: Floats, column: str) -> None:
        """Refuse a user's column of valid responses that cannot be fitted accurately."""

    def as_fitted(self, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The responses and prior weights that the kernels read."""
        return y, weights

    def null_intercept(self, y: Floats, weights: Floats, offset: Floats) -> Floats:
        """For each replicate or for all, an intercept from which fits can start."""
        return np.zeros(1)

    def constant(self, y: Floats, weights: Floats | float = 1.0) -> Floats | float:
        """What a fit's deviance lacks of −2·log-likelihood, summed along the last axis."""
        return 0.0

    def at_boundary(self, nuisance: Floats) -> Flags:
        """Which rows of estimates lie on the edge of their range."""
        return np.zeros(len(nuisance), bool)


class Linear(Family):
    """y = η + σε. A study adds the errors, whose law is its own setting."""

    name = "linear"
    least_squares = True

    @property
    def nuisance(self) -> tuple[str, ...]:
        return ("variance",)

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        return eta

    def mean(self, eta: Floats) -> Floats:
        return eta

    def information(self, eta: Floats) -> Floats:
        """In units of 1/σ²."""
        return np.ones_like(eta)

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        """In units of σ²."""
        return (y - eta) ** 2
