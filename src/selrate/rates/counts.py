"""Selects in every data set of a block, and counts the outcomes.

A point's counts are shaped cells × criteria × batches × outcomes. The outcomes are CORRECT,
OVERFIT and UNDERFIT in a subset study and the candidates in a named one; then the failed fits;
and last, a tally of the separated data sets, which are also counted under their outcome.
"""

from collections.abc import Callable

import numpy as np

from selrate.generate.data import Block
from selrate.model.fixed_design import FixedDesign
from selrate.model.sharding import BATCHES, Point
from selrate.model.study import CandidateStudy, Study, SubsetStudy
from selrate.rates.outcomes import CORRECT, OVERFIT, UNDERFIT
from selrate.search.candidates import deviances, pick
from selrate.search.cv import press_scores, search_cv
from selrate.search.glm import GlmSearch, search_glm
from selrate.search.linear import search_linear
from selrate.search.ranking import FAILED, FORCED, group_mask
from selrate.search.regression import leading_rss, regress
from selrate.support.arrays import Flags, Floats, Ints, Keys

Counter = Callable[[Block, range], Ints]


def counter(study: Study, point: Point) -> Counter:
    """A function from a block of data sets, and their indices, to counts."""
    case, n = point
    if isinstance(study, CandidateStudy):
        return _candidate_counter(study, FixedDesign.of(study, study.cases[case], n), n)
    return _linear_counter(study, n) if study.family == "linear" else _glm_counter(study, n)


def classify(masks: Ints, truth: int) -> Ints:
    """Overfit is a strict superset of the true model; underfit misses a true predictor."""
    wrong = np.where(masks & truth == truth, OVERFIT, UNDERFIT)
    return np.where(masks == FAILED, FAILED, np.where(masks == truth, CORRECT, wrong))


def _linear_counter(study: SubsetStudy, n: int) -> Counter:
    penalties, nested = _penalties(study, n), study.candidates == "nested"
    cells = [(p, k, study.coefficients(p, k)) for p, k in study.cells]
    truths = {k: group_mask(np.flatnonzero(beta)) for _, k, beta in cells}

    def count(block: Block, replicates: range) -> Ints:
        factor, keys = block["factor"], block["keys"]
        # The model of the first k columns holds the truth, and starts the search.
        starts = {k: ((1 << k) - 1, study.sigma**2 * leading_rss(factor, k)) for k in truths}
        counts, noise = [], None
        for p, k, beta in cells:
            if noise is None or noise.coefficients.shape[1] != p:
                noise = regress(factor, p)
            fit = noise.with_signal(beta, study.sigma)
            for penalty in penalties[p]:
                if penalty is None:
                    x = block["rows"][:, 1 : p + 1]
                    y = beta @ x + study.sigma * block["rows"][:, 0]
                    best = search_cv(x, y, keys, intercept=study.has_intercept, nested=nested)
                else:
                    best = search_linear(fit, n, penalty, keys, incumbent=starts[k], nested=nested)
                counts.append(_tally(classify(best.masks[:, 0], truths[k]), 3, replicates))
        return np.reshape(counts, (len(cells), len(study.criteria), BATCHES, -1))

    return count


def _glm_counter(study: SubsetStudy, n: int) -> Counter:
    penalties = {p: np.array(rows) for p, rows in _penalties(study, n).items()}
    same_penalties = all(
        np.array_equal(penalties[p], penalties[study.width][:, : p + 1]) for p in study.p
    )

    def count(block: Block, replicates: range) -> Ints:
        counts = {}
        for index, k in enumerate(study.truths):
            truth = group_mask(np.flatnonzero(study.beta[:k]))
            masks = np.full((len(replicates), len(study.criteria)), FAILED, np.int64)
            separated = np.zeros(len(replicates), bool)
            for p in (p for p in reversed(study.p) if p >= k):
                # The best of more columns is also the best of fewer, if it uses only those.
                open_ = (masks >> p != 0).any(axis=1) | separated | (not same_penalties)
                x, y = block["x"][open_, :p], block["y"][open_, index]
                found = _search_rows(study, x, y, k, penalties[p], block["keys"][open_])
                masks[open_], separated[open_] = found.ranking.masks[:, :, 0], found.separated
                counts[p, k] = [
                    _tally(row, 3, replicates, separated) for row in classify(masks, truth).T
                ]
        return np.array([counts[cell] for cell in study.cells])

    return count


def _search_rows(
    study: SubsetStudy, x: Floats, y: Floats, k: int, penalties: Floats, keys: Keys
) -> GlmSearch:
    p = x.shape[1]
    start, groups = study.coefficients(p, k), np.arange(p)
    truth = group_mask(np.flatnonzero(start))
    if study.intercept is not None:
        # The intercept's column counts in the search's sizes, so the penalties move up by one.
        x, penalties = np.insert(x, 0, 1, axis=1), np.insert(penalties, 0, penalties[:, 0], axis=1)
        start, groups = np.insert(start, 0, study.intercept), np.insert(groups, 0, FORCED)
    nested = study.candidates == "nested"
    return search_glm(
        x,
        y,
        study.family,
        penalties,
        keys,
        groups=groups,
        incumbent=truth,
        start=start,
        nested=nested,
    )


def _candidate_counter(study: CandidateStudy, design: FixedDesign, n: int) -> Counter:
    bases = [design.reduced(basis) for basis in design.bases] if study.reduces else design.bases
    penalties = [
        None if criterion.cross_validates else study.penalty(criterion, n, design.encompassing)
        for criterion in study.criteria
    ]

    def count(block: Block, replicates: range) -> Ints:
        y = block["coordinates" if study.reduces else "y"]
        fits = [
            deviances(y, basis, study.family, model.density_knots, n)
            for basis, model in zip(bases, study.candidates.values(), strict=True)
        ]
        deviance, separated = (np.column_stack(part) for part in zip(*fits, strict=True))
        counts = []
        for penalty in penalties:
            if penalty is None:
                scores = np.column_stack([press_scores(block["y"], b) for b in design.bases])
            else:
                scores = deviance + penalty
            picks = pick(scores, block["keys"])
            counts.append(_tally(picks, len(bases), replicates, np.asarray(separated.any(axis=1))))
        return np.array([counts])

    return count


def _penalties(study: SubsetStudy, n: int) -> dict[int, list[Floats | None]]:
    return {
        p: [None if c.cross_validates else study.penalty(c, n, p) for c in study.criteria]
        for p in study.p
    }


def _tally(outcomes: Ints, kinds: int, replicates: range, separated: Flags | None = None) -> Ints:
    batch = np.arange(replicates.start, replicates.stop) % BATCHES
    places = batch * (kinds + 2) + np.where(outcomes == FAILED, kinds, outcomes)
    counts = np.bincount(places, minlength=BATCHES * (kinds + 2)).reshape(BATCHES, -1)
    if separated is not None:
        counts[:, -1] = np.bincount(batch[separated], minlength=BATCHES)
    return counts
