"""Selection repeated on resamples of the rows, as Heinze, Wallisch and Dunkler (2018) advise."""

import math
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from selrate.generate.streams import Streams
from selrate.selection import by_method
from selrate.selection.ranking import best_models, selector_for
from selrate.selection.replicates import Runner
from selrate.selection.selector import Fit, Selector, coefficient_names
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.errors import InputError

RESAMPLES = 1_000
_THIN = 1e-4  # of a direction's length in the data, what a resample must keep to count as having it
_OWN_DESIGN_WORK = 2e6


class _Resample(NamedTuple):
    model: Flags
    estimates: Floats
    """0 for a dropped column; NaN for a factor that lacks a level; infinite under separation."""
    separated: bool


class Resamples(NamedTuple):
    """Those that failed count in the total, and nowhere else."""

    total: int
    models: Counter[tuple[bool, ...]]
    """How many select each model."""
    estimates: list[Floats]
    separated: int


def bootstrap(selector: Selector, best: Fit, runner: Runner, asked: int | None) -> Resamples | None:
    rows, columns = selector.design.x.shape
    # A resample has 0.632·n different rows, give or take 0.31·√n.
    few = 0.632 * rows - 0.31 * math.sqrt(rows) < columns + 1
    if asked is None and few and not selector.counts_cases:
        runner.notes.append(
            "There is no bootstrap: many resamples would have too few different rows to fit all "
            "the terms. `bootstrap=` asks for one all the same."
        )
        return None
    resampler = _Resampler(selector, best)
    drawing = 20 * rows
    gram = rows * (columns + 2) ** 2 / 4
    own_design = _OWN_DESIGN_WORK * selector.criterion.cross_validates
    solved, total = runner.run(
        resampler.select,
        ["bootstrap"],
        what="bootstrap",
        option="bootstrap",
        asked=asked,
        usual=RESAMPLES,
        work=drawing + gram + 3 * selector.fit_work + own_design,
        values=(rows if selector.method.is_exact else rows * columns) + 4 * (columns + 2) ** 2,
    )
    if not total:
        return None
    return Resamples(
        total,
        # Equally frequent models are listed in this order.
        Counter(sorted(tuple(resample.model.tolist()) for resample in solved)),
        [resample.estimates for resample in solved],
        sum(1 for resample in solved if resample.separated),
    )


class _Resampler:
    """Most resamples are the design's rows with new weights, and are searched as one batch.

    One that lacks a level, or has two rare columns alike, gets a design of its own.
    """

    def __init__(self, selector: Selector, best: Fit) -> None:
        self.selector = selector
        self.design = selector.design
        self.best = best
        # On orthonormal columns a resample's Gram matrix is well conditioned, whatever the data's.
        basis, self.root = np.linalg.qr(selector.rows())
        self.basis = np.ascontiguousarray(basis.T)

    def select(self, streams: Streams, max_work: float) -> tuple[list[_Resample], float]:
        """The resamples that did not fail, and the work."""
        counts = self._counts(streams)
        size = len(self.basis)
        grams = np.array([self.basis * row @ self.basis.T for row in counts])
        # A slight ridge lets the factorisation finish, and show which resamples are singular.
        factors = np.linalg.cholesky(grams + 1e-12 * counts.max() * np.eye(size))
        usual = factors.diagonal(axis1=1, axis2=2).min(axis=1) > _THIN * np.sqrt(counts.max())
        # Leaving out one of a row's copies is not the same as changing its weight.
        usual &= not self.selector.criterion.cross_validates
        # Any other search gives all the data sets of a batch the same trials.
        usual &= self.selector.method.is_exact or not np.ndim(self.design.trials)
        keys = streams.fork("ties").states
        solved: list[_Resample] = []
        work = 0.0
        if usual.any():
            roots = factors[usual].mT @ self.root
            solved, work = self._together(counts[usual], roots, keys[usual], max_work)
        for own, key in zip(counts[~usual], keys[~usual].tolist(), strict=True):
            work += _OWN_DESIGN_WORK
            with suppress(InputError):  # it is fitted exactly, or its search met the limit
                resample, spent = self._alone(own, key, max_work)
                solved.append(resample)
                work += spent
        return solved, work

    def _counts(self, streams: Streams) -> Ints:
        """How often each resample holds each row."""
        n = self.selector.n
        if self.selector.counts_cases:  # there may be millions, on a few rows
            generators = map(np.random.default_rng, streams.states.tolist())
            shares = self.design.weights / n
            return np.array([rng.multinomial(round(n), shares) for rng in generators])
        drawn = (streams.uniform(n) * n).astype(int)
        return np.array([np.bincount(rows, minlength=n) for rows in drawn])

    def _together(
        self, counts: Ints, roots: Floats, keys: Keys, max_work: float
    ) -> tuple[list[_Resample], float]:
        selector = self.selector
        batch = selector.resampled(counts, roots, self.best)
        if selector.method.is_exact:
            found = selector.search(batch, keys, max_work=max_work)
            searched: Any = found.settled[:, 0]
            fits = selector.fit(
                np.where(searched[:, None], found.models[:, 0], selector.kept), batch
            )
            work = found.work
        else:
            rows = np.array([_repeated(own) for own in counts])
            fits, searched = by_method.on_resamples(selector, rows, batch, keys)
            work = len(counts) * by_method.work(selector)
        estimates = selector.estimates(fits, counts > 0)
        solved = [
            _Resample(fit.model, row, fit.separated)
            for fit, row, is_searched in zip(fits, estimates, searched, strict=True)
            if is_searched and not math.isnan(fit.value)
        ]
        return solved, work

    def _alone(self, counts: Ints, seed: int, max_work: float) -> tuple[_Resample, float]:
        if self.selector.counts_cases:
            design = self.design.on_rows(np.flatnonzero(counts))
            design.weights = counts[counts > 0].astype(float)
        else:
            design = self.design.on_rows(_repeated(counts))
        selector = selector_for(design, self.selector.method)
        (fit,), work, *_ = best_models(selector, 1, max_work, seed=seed)
        selected = selector.names(fit.model)
        values = dict(zip(coefficient_names(design), selector.estimates([fit])[0], strict=True))
        # Without its baseline, a factor's contrasts and the intercept would mean something else.
        changed = {
            t.name for t in self.design.terms if t not in design.terms and t.name in selected
        }
        estimates = [
            np.nan if term in changed or (changed and term is None) else values.get(name, 0.0)
            for name, term in coefficient_names(self.design).items()
        ]
        model = np.array([term.kept or term.name in selected for term in self.design.terms])
        return _Resample(model, np.array(estimates), fit.separated), work


def _repeated(counts: Ints) -> Ints:
    """Each row, so many times."""
    return np.arange(len(counts)).repeat(counts)
