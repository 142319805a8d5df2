"""How strong the true predictors may really be, and roughly what n each possibility needs."""

from typing import NamedTuple

import numpy as np
from scipy import special

from selrate.curves.fisher import row_information, total_information
from selrate.generate.streams import Streams
from selrate.planning.pilot.fits import Fits, fit_weighted
from selrate.planning.pilot.model import Pilot
from selrate.planning.sample_size.simulations import WORK
from selrate.planning.sample_size.solver import Solver
from selrate.studies.sharding import cost
from selrate.studies.study import MAX_N
from selrate.support.arrays import Flags, Floats

RESAMPLES, FEWEST_RESAMPLES = 1000, 50
_BATCH_VALUES = 500_000  # weights held at once


class Resamples(NamedTuple):
    """Each has a row for the pilot itself, and then one for each resample."""

    strength: Floats
    """Of each true predictor: the square root of its Wald statistic's noncentrality."""
    dispersion: Floats
    failed: Flags


def resample(pilot: Pilot, seed: int) -> Resamples:
    rows = len(pilot.y)
    # A refit is the oracle's work, on the true model's share of the columns.
    oracle = pilot.study({"methods": ["oracle"]}, pilot.fit.coefficients[0], 1)
    work = cost(oracle, rows) * (pilot.x.shape[1] / oracle.column_count()) ** 2
    indices = range(int(np.clip(WORK / max(work, 1), FEWEST_RESAMPLES, RESAMPLES)))
    each, step = row_information(pilot.fitted_family, pilot.eta), max(1, _BATCH_VALUES // rows)
    parts = [_strengths(pilot, pilot.fit, np.ones((1, rows)), each, plug_in=True)]
    for first in indices[::step]:
        weights = -np.log(
            Streams.open(seed, ["pilot"], indices[first : first + step]).uniform(rows)
        )
        weights /= weights.mean(axis=1, keepdims=True)
        fits = fit_weighted(pilot.x, pilot.y, pilot.family, weights)
        parts.append(_strengths(pilot, fits, weights, each, plug_in=False))
    return Resamples(*map(np.concatenate, zip(*parts, strict=True)))


def _strengths(
    pilot: Pilot, fits: Fits, weights: Floats, each: Floats, *, plug_in: bool
) -> Resamples:
    """A predictor's effect is measured along the pilot's estimate of it, and is 0 if it reverses.

    The rows' information is that of the pilot's own fit. At each resample's, a Wald statistic
    would shrink as a large effect grew.
    """
    owners = np.tile(pilot.owners, pilot.family.linear_predictors)
    totals = [
        total_information(pilot.family, pilot.x, row[:, None, None] * each) for row in weights
    ]
    covariance = np.linalg.inv(totals) * fits.variance[:, None, None]
    estimate, found = pilot.fit.coefficients.ravel(), fits.coefficients.reshape(len(weights), -1)
    strength = np.zeros((len(weights), pilot.true.sum()))
    for index, term in enumerate(np.flatnonzero(pilot.true)):
        own = np.flatnonzero(owners == term)
        direction = np.linalg.solve(covariance[:, own][:, :, own], estimate[own])
        length = np.sqrt(np.maximum(direction @ estimate[own], 1e-300))
        along = np.maximum(np.vecdot(direction, found[:, own]) / length, 0)
        # With several coefficients, chance alone adds about 1 to the square for each further one.
        strength[:, index] = np.sqrt(np.maximum(along**2 - (len(own) - 1) * (not plug_in), 0))
    dispersion = fits.variance if pilot.dispersion else np.ones(len(weights))
    failed = fits.failed | ~np.isfinite(strength).all(axis=1)
    return Resamples(
        np.where(failed[:, None], 0, strength), np.where(failed, 1, dispersion), failed
    )


def approximate_sizes(pilot: Pilot, found: Resamples, solver: Solver, target: float) -> Floats:
    """The n at which each row of `found` reaches the target, if each predictor had its own test.

    That ignores correlation, so it serves only to rank the resamples. Infinite if there is no n.
    """
    theory, largest = solver.theory, solver.simulations.sizes[-1]
    coefficients = np.bincount(pilot.design.groups)[pilot.true] * pilot.family.linear_predictors
    noise, counts = np.unique(theory.noise_sizes, return_counts=True)
    dispersion, per_row = found.dispersion[:, None], found.strength**2 / len(pilot.y)
    grid = np.geomspace(theory.study.min_n, MAX_N, 100)
    retained, none_added = np.empty((2, len(grid), len(dispersion)))
    distinct, which = np.unique(found.dispersion.round(3), return_inverse=True)
    for i, n in enumerate(grid):
        bar = np.sqrt(theory.thresholds(n, coefficients) / dispersion)
        retained[i] = special.ndtr(np.sqrt(n * per_row + coefficients - 1) - bar).prod(axis=1)
        stays_out = special.chdtr(noise, theory.thresholds(n, noise) / distinct[:, None])
        none_added[i] = (stays_out**counts).prod(axis=1)[which]
    rate = retained * none_added
    if theory.goal == "retain" or not theory.compares_likelihoods or rate[:, 0].max() < target:
        rate = retained
    above = np.maximum((rate >= target).argmax(axis=0), 1)
    before, after = np.take_along_axis(rate, np.array([above - 1, above]), axis=0)
    share = np.clip((target - before) / np.maximum(after - before, 1e-12), 0, 1)
    sizes = grid[above - 1] * (grid[1] / grid[0]) ** share
    reaches = (rate >= target).any(axis=0) & per_row.all(axis=1) & ~found.failed
    # Past the sizes that can be simulated, theory takes over only if no true predictor is missed.
    reaches &= (retained[grid <= 2 * largest] >= target).any(axis=0)
    return np.where(reaches, sizes, np.inf)
