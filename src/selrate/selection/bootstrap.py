"""Selection repeated on resamples of the rows, as Heinze, Wallisch and Dunkler (2018) advise."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from selrate.generate.streams import Streams
from selrate.selection.linear import LinearSelector
from selrate.selection.ranking import best_models, selector_for
from selrate.selection.replicates import Runner
from selrate.selection.selector import Fits, Selector, coefficient_names
from selrate.support.arrays import Flags, Floats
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
    batches = runner.run(
        resampler.select,
        ["bootstrap"],
        what="bootstrap",
        option="bootstrap",
        asked=asked,
        usual=RESAMPLES,
        work=20 * rows
        + rows * (columns + 2) ** 2 / 4
        + 3 * selector.fit_work
        + _OWN_DESIGN_WORK * selector.subsets.criterion.cross_validates,
        values=rows + 4 * (columns + 2) ** 2,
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
        self.selector, self.design, self.best = selector, selector.design, best
        design, self.cases = self.design, selector.subsets.cases
        self.names = coefficient_names(design)
        if isinstance(selector, LinearSelector):
            rows = selector.rows()
        else:
            rows = np.column_stack([np.ones(len(design.y)), design.x])
        # On orthonormal columns a resample's Gram matrix is well conditioned, whatever the data's.
        basis, self.root = np.linalg.qr(rows)
        self.basis = np.ascontiguousarray(basis.T)

    def select(self, streams: Streams, max_work: float) -> Resamples:
        selector, counts = self.selector, self._counts(streams)
        size = len(self.basis)
        grams = np.array([self.basis * row @ self.basis.T for row in counts])
        factors = np.linalg.cholesky(grams + 1e-12 * counts.max() * np.eye(size))
        usual = factors.diagonal(axis1=1, axis2=2).min(axis=1) > _THIN * np.sqrt(counts.max())
        # Leaving out one of a row's copies is not the same as changing its weight.
        usual &= not selector.subsets.criterion.cross_validates
        models = np.zeros((len(counts), len(self.design.terms)), bool)
        estimates = np.full((len(counts), len(self.names)), np.nan)
        (solved, separated), work = np.zeros((2, len(counts)), bool), 0.0
        if usual.any():
            batch = selector.resampled(counts[usual], factors[usual].mT @ self.root, self.best)
            found = selector.search(batch, streams.fork("ties").states[usual], max_work=max_work)
            models[usual] = np.where(
                found.solved[:, None], found.models[:, 0], selector.subsets.kept
            )
            fits = selector.fit(models[usual], batch)
            estimates[usual], separated[usual] = selector.estimates(fits, batch), fits.separated
            solved[usual], work = found.solved & ~np.isnan(fits.values), found.work
        for r in np.flatnonzero(~usual):
            work += _OWN_DESIGN_WORK
            try:
                models[r], estimates[r], separated[r], spent = self._alone(counts[r], max_work)
            except InputError:  # it is fitted exactly, or its search met the limit
                continue
            solved[r], work = True, work + spent
        models[~solved], estimates[~solved] = False, np.nan
        return Resamples(models, estimates, solved, separated & solved, work)

    def _counts(self, streams: Streams) -> Floats:
        """How often each resample holds each row."""
        if self.cases is not None:  # there may be millions, on a few rows
            generators = map(np.random.default_rng, streams.states.tolist())
            size, shares = round(self.cases.sum()), self.cases / self.cases.sum()
            return np.array([rng.multinomial(size, shares) for rng in generators], float)
        n = len(self.design.y)
        rows = (streams.uniform(n) * n).astype(int) + n * np.arange(len(streams))[:, None]
        return np.bincount(rows.ravel(), minlength=len(rows) * n).reshape(-1, n).astype(float)

    def _alone(self, counts: Floats, max_work: float) -> tuple[Flags, Floats, bool, float]:
        if self.cases is None:
            design = self.design.on_rows(np.repeat(np.arange(len(counts)), counts.astype(int)))
        else:
            design = replace(
                self.design.on_rows(np.flatnonzero(counts)), weights=counts[counts > 0]
            )
        selector = selector_for(design, self.selector.subsets.criterion)
        best = best_models(selector, 1, max_work)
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
