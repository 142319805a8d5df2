"""Selection repeated on resamples of the rows, as Heinze, Wallisch and Dunkler (2018) advise."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from selrate.generate.streams import Streams
from selrate.selection import by_method
from selrate.selection.linear import LinearSelector
from selrate.selection.ranking import best_models, selector_for
from selrate.selection.replicates import Runner
from selrate.selection.selector import Batch, Fits, Selector, coefficient_names
from selrate.support.arrays import Flags, Floats, Keys
from selrate.support.errors import InputError

RESAMPLES = 1_000
_THIN = 1e-4  # of a direction's length in the data, what a resample must keep to count as having it
_OWN_DESIGN_WORK = 2e6


class Resamples(NamedTuple):
    """A row a resample. One that failed has no terms, and NaN for its estimates."""

    models: Flags
    estimates: Floats
    """0 for a dropped column; NaN for a factor that lacks a level; infinite under separation."""
    solved: Flags
    separated: Flags
    work: float


def bootstrap(
    selector: Selector, best: Fits, runner: Runner, asked: int | None
) -> Resamples | None:
    rows, columns = selector.design.x.shape
    # A resample has 0.632·n different rows, give or take 0.31·√n.
    few = 0.632 * rows - 0.31 * math.sqrt(rows) < columns + 1
    if asked is None and few and selector.subsets.cases is None:
        runner.notes.append(
            "There is no bootstrap: many resamples would have too few different rows to fit all "
            "the terms. `bootstrap=` asks for one all the same."
        )
        return None
    resampler = _Resampler(selector, best)
    drawing = 20 * rows
    gram = rows * (columns + 2) ** 2 / 4
    own_design = _OWN_DESIGN_WORK * selector.subsets.criterion.cross_validates
    batches = runner.run(
        resampler.select,
        ["bootstrap"],
        what="bootstrap",
        option="bootstrap",
        asked=asked,
        usual=RESAMPLES,
        work=drawing + gram + 3 * selector.fit_work + own_design,
        values=(rows if selector.method.is_exact else rows * columns) + 4 * (columns + 2) ** 2,
    )
    if not batches:
        return None
    *arrays, works = zip(*batches, strict=True)
    models, estimates, solved, separated = map(np.concatenate, arrays)
    return Resamples(models, estimates, solved, separated, sum(works))


class _Resampler:
    """Most resamples are the design's rows with new weights, and are searched as one batch.

    One that lacks a level, or has two rare columns alike, gets a design of its own.
    """

    def __init__(self, selector: Selector, best: Fits) -> None:
        self.selector = selector
        self.design = selector.design
        self.best = best
        design = self.design
        self.cases = selector.subsets.cases
        self.names = coefficient_names(design)
        if isinstance(selector, LinearSelector):
            rows = selector.rows()
        else:
            rows = np.column_stack([np.ones(len(design.y)), design.x])
        # On orthonormal columns a resample's Gram matrix is well conditioned, whatever the data's.
        basis, self.root = np.linalg.qr(rows)
        self.basis = np.ascontiguousarray(basis.T)

    def select(self, streams: Streams, max_work: float) -> Resamples:
        selector = self.selector
        counts = self._counts(streams)
        size = len(self.basis)
        grams = np.array([self.basis * row @ self.basis.T for row in counts])
        # A slight ridge lets the factorisation finish, and show which resamples are singular.
        factors = np.linalg.cholesky(grams + 1e-12 * counts.max() * np.eye(size))
        usual = factors.diagonal(axis1=1, axis2=2).min(axis=1) > _THIN * np.sqrt(counts.max())
        if selector.method.is_exact:
            # Leaving out one of a row's copies is not the same as changing its weight.
            usual &= not selector.method.cross_validates
        else:
            usual &= not by_method.trials_differ(self.design)
        models = np.zeros((len(counts), len(self.design.terms)), bool)
        estimates = np.full((len(counts), len(self.names)), np.nan)
        solved, separated = np.zeros((2, len(counts)), bool)
        keys = streams.fork("ties").states
        work = 0.0
        if usual.any():
            batch = selector.resampled(counts[usual], factors[usual].mT @ self.root, self.best)
            fits, work = self._together(counts[usual], batch, keys[usual], max_work)
            models[usual] = fits.models
            estimates[usual] = selector.estimates(fits, batch)
            separated[usual] = fits.separated
            solved[usual] = ~np.isnan(fits.values)
        for r in np.flatnonzero(~usual):
            work += _OWN_DESIGN_WORK
            try:
                alone = self._alone(counts[r], int(keys[r]), max_work)
            except InputError:  # it is fitted exactly, or its search met the limit
                continue
            models[r], estimates[r], separated[r], spent = alone
            solved[r] = True
            work += spent
        models[~solved] = False
        estimates[~solved] = np.nan
        return Resamples(models, estimates, solved, separated & solved, work)

    def _together(
        self, counts: Floats, batch: Batch, keys: Keys, max_work: float
    ) -> tuple[Fits, float]:
        """The selected model of each resample, with the value NaN if it failed, and the work."""
        selector = self.selector
        if not selector.method.is_exact:
            every_row = np.tile(np.arange(counts.shape[1]), len(counts))
            rows = every_row.repeat(counts.astype(int).ravel()).reshape(counts.shape)
            fits = by_method.on_resamples(selector, rows, batch, keys)
            return fits, len(counts) * by_method.work(selector)
        found = selector.search(batch, keys, max_work=max_work)
        models = np.where(found.solved[:, None], found.models[:, 0], selector.subsets.kept)
        fits = selector.fit(models, batch)
        fits.values[~found.solved] = np.nan
        return fits, found.work

    def _counts(self, streams: Streams) -> Floats:
        """How often each resample holds each row."""
        if self.cases is not None:  # there may be millions, on a few rows
            generators = map(np.random.default_rng, streams.states.tolist())
            size = round(self.cases.sum())
            shares = self.cases / self.cases.sum()
            return np.array([rng.multinomial(size, shares) for rng in generators], float)
        n = len(self.design.y)
        rows = (streams.uniform(n) * n).astype(int) + n * np.arange(len(streams))[:, None]
        return np.bincount(rows.ravel(), minlength=len(rows) * n).reshape(-1, n).astype(float)

    def _alone(
        self, counts: Floats, seed: int, max_work: float
    ) -> tuple[Flags, Floats, bool, float]:
        if self.cases is None:
            design = self.design.on_rows(np.repeat(np.arange(len(counts)), counts.astype(int)))
        else:
            design = replace(
                self.design.on_rows(np.flatnonzero(counts)), weights=counts[counts > 0]
            )
        selector = selector_for(design, self.selector.method)
        best = best_models(selector, 1, max_work, seed=seed)
        selected = selector.subsets.names(best.fits.models[0])
        values = dict(zip(coefficient_names(design), selector.estimates(best.fits)[0], strict=True))
        # Without its baseline, a factor's contrasts and the intercept would mean something else.
        changed = {
            t.name for t in self.design.terms if t not in design.terms and t.name in selected
        }
        estimates = [
            np.nan if term in changed or (changed and term is None) else values.get(name, 0.0)
            for name, term in self.names.items()
        ]
        model = np.array([term.kept or term.name in selected for term in self.design.terms])
        return model, np.array(estimates), bool(best.fits.separated[0]), best.work
