"""How strong the true predictors may really be, and roughly what n each possibility needs."""

from typing import NamedTuple

import numpy as np
from scipy import special

from selrate.curves.fisher import row_information, total_information
from selrate.generate.streams import Streams
from selrate.planning.pilot.fits import WeightedFits, fit_weighted
from selrate.planning.pilot.model import Pilot
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import WORK
from selrate.planning.sample_size.solver import Solver
from selrate.studies.sharding import cost
from selrate.support.arrays import Flags, Floats
from selrate.support.limits import MAX_N

RESAMPLES = 1000
FEWEST_RESAMPLES = 50
GRID_POINTS = 100  # sample sizes, between which the approximate rate is interpolated
_BATCH_VALUES = 500_000  # weights held at once


class Strengths(NamedTuple):
    """Each has a row for the pilot itself, and then one for each resample."""

    strength: Floats
    """Of each true predictor: the square root of its Wald statistic's noncentrality."""
    dispersion: Floats
    failed: Flags


def resample(pilot: Pilot, seed: int) -> Strengths:
    rows = len(pilot.x)
    # A refit is the oracle's work, on the true model's share of the columns.
    oracle = pilot.study({"methods": ["oracle"]}, pilot.fit.coefficients[0], 1)
    work = cost(oracle, rows) * (pilot.x.shape[1] / oracle.column_count()) ** 2
    indices = range(int(np.clip(WORK / max(work, 1), FEWEST_RESAMPLES, RESAMPLES)))
    each = row_information(pilot.fitted_family, pilot.eta)
    step = max(1, _BATCH_VALUES // rows)
    parts = [_strengths(pilot, pilot.fit, np.ones((1, rows)), each)]
    for first in indices[::step]:
        streams = Streams.open(seed, ["pilot"], indices[first : first + step])
        weights = -np.log(streams.uniform(rows))  # exponential
        weights /= weights.mean(axis=1, keepdims=True)
        fits = fit_weighted(pilot.x, pilot.design.standard_y, pilot.family, weights)
        parts.append(_strengths(pilot, fits, weights, each))
    return Strengths(*map(np.concatenate, zip(*parts, strict=True)))


def _strengths(pilot: Pilot, fits: WeightedFits, weights: Floats, each: Floats) -> Strengths:
    """A predictor's effect is measured along the pilot's estimate of it, and is 0 if it reverses.

    The rows' information is that of the pilot's own fit. At each resample's, a Wald statistic
    would shrink as a large effect grew.
    """
    owners = np.tile(pilot.owners, pilot.family.linear_predictors)
    totals = [
        total_information(pilot.family, pilot.x, row[:, None, None] * each) for row in weights
    ]
    covariance = np.linalg.inv(totals) * fits.variance[:, None, None]
    estimate = pilot.fit.coefficients.ravel()
    found = fits.coefficients.reshape(len(weights), -1)
    strength = np.zeros((len(weights), pilot.true.sum()))
    for index, term in enumerate(np.flatnonzero(pilot.true)):
        own = np.flatnonzero(owners == term)
        # The resample's coefficients, projected on the pilot's in units of standard errors.
        direction = np.linalg.solve(covariance[:, own][:, :, own], estimate[own])
        squared_length = np.maximum(direction @ estimate[own], 1e-300)
        along = np.maximum(np.vecdot(direction, found[:, own]), 0)
        # With several coefficients, chance alone adds about 1 to the square for each further one.
        chance = 0 if fits is pilot.fit else len(own) - 1
        strength[:, index] = np.sqrt(np.maximum(along**2 / squared_length - chance, 0))
    failed = fits.failed | ~np.isfinite(strength).all(axis=1)
    strength[failed] = 0
    dispersion = np.where(failed | (not pilot.dispersion), 1, fits.variance)
    return Strengths(strength, dispersion, failed)


def approximate_sizes(pilot: Pilot, found: Strengths, solver: Solver, target: float) -> Floats:
    """The n at which each row of `found` reaches the target, if each predictor had its own test.

    That ignores correlation, so it serves only to rank the resamples. Infinite if there is no n.
    """
    theory = solver.theory
    grid = np.geomspace(theory.study.min_n, MAX_N, GRID_POINTS)
    chances = [_chances(pilot, found, theory, n) for n in grid]
    retained, none_added = np.stack(chances, axis=1)  # each is sizes × resamples
    rate = retained * none_added
    # Where overfitting is not the theory's, or would leave no n at all, retention alone ranks them.
    if theory.goal == "retain" or not theory.compares_likelihoods or rate[:, 0].max() < target:
        rate = retained

    # The first crossing of a rate is that of its running maximum, which can be inverted.
    rising = np.maximum.accumulate(rate).T
    sizes = np.exp([np.interp(target, row, np.log(grid), right=np.inf) for row in rising])
    reaches = found.strength.all(axis=1) & ~found.failed
    # Past the sizes that can be simulated, theory takes over only if no true predictor is missed.
    reaches &= (retained[grid <= 2 * solver.sizes[-1]] >= target).any(axis=0)
    return np.where(reaches, sizes, np.inf)


def _chances(pilot: Pilot, found: Strengths, theory: LargeSample, n: float) -> list[Floats]:
    """For each resample: that every true predictor passes its test, and that no other does."""
    coefficients = np.bincount(pilot.design.groups)[pilot.true] * pilot.family.linear_predictors
    step = theory.step(n)
    noncentrality = n * found.strength**2 / len(pilot.x)
    bar = np.sqrt(theory.thresholds(step, coefficients) / found.dispersion[:, None])
    # The root of a noncentral χ² is nearly normal, with variance 1.
    retained = special.ndtr(np.sqrt(noncentrality + coefficients - 1) - bar).prod(axis=1)

    # Each distinct χ² probability is worked out once.
    sizes, counts = np.unique(theory.noise_sizes, return_counts=True)
    dispersions, which = np.unique(found.dispersion.round(3), return_inverse=True)
    stays_out = special.chdtr(sizes, theory.thresholds(step, sizes) / dispersions[:, None])
    return [retained, (stays_out**counts).prod(axis=1)[which]]
