"""Data sets of a subset study.

A linear data set is reduced to `factor`, the lower Cholesky factor of the Gram matrix of
[ε, x₁, …, x_p], centred if models have an intercept. Its leading blocks serve every smaller p,
and since y = Xβ + σε it serves every β. A GLM data set keeps its rows: `x` and a `y` a truth.
"""

import numpy as np

from selrate.generate.data import Block, Sampler, draw_errors, respond
from selrate.generate.margins import apply_margin
from selrate.generate.streams import Streams
from selrate.model.laws import DESIGNS
from selrate.model.study import ResampledStudy, SubsetStudy
from selrate.support.arrays import Floats

CACHED_VALUES = 40_000  # rows are drawn and reduced in pieces that stay in the processor's cache
_TRACE = 1e-3  # standard deviations


def subset_sampler(study: SubsetStudy, n: int, seed: int) -> Sampler:
    """A function that draws any range of the study's replicates at sample size n."""
    mixing = None if np.array_equal(study.mixing, np.eye(study.width)) else study.mixing
    if study.family != "linear":
        draw, values = _glm_rows, n * study.width
    elif study.normal_design:
        draw, values = _wishart_factor, 0 if study.errors == "normal" else n
    else:
        draw, values = _factor_of_rows, n * study.width

    def sample(replicates: range) -> Block:
        streams = Streams.open(seed, [study.family, study.design, study.errors, n], replicates)
        step = max(1, CACHED_VALUES // values) if values else len(streams)
        pieces = [
            draw(study, n, mixing, streams[i : i + step]) for i in range(0, len(streams), step)
        ]
        block = pieces[0]
        if len(pieces) > 1:
            block = {name: np.concatenate([piece[name] for piece in pieces]) for name in block}
        return block | {"keys": streams.fork("ties").states}

    return sample


def _wishart_factor(study: SubsetStudy, n: int, mixing: Floats | None, streams: Streams) -> Block:
    """Normal X is rotation invariant, so ε matters through its length alone (Bartlett 1933)."""
    factor = streams.fork("design").bartlett(n - study.has_intercept, study.width + 1)
    if study.errors != "normal":
        errors = _centred(study, draw_errors(study, n, streams))
        factor[:, 0, 0] = np.sqrt(np.vecdot(errors, errors))
    if mixing is not None:
        factor[:, 1:] = mixing @ factor[:, 1:]
    if not study.cross_validates:
        return {"factor": factor}
    # Rows drawn given the factor: cv then sees the same data sets as the other criteria.
    frame, triangle = np.linalg.qr(_columns(study, n, None, streams.fork("frame"), streams).mT)
    frame *= np.sign(triangle.diagonal(axis1=1, axis2=2))[:, None]
    return {"factor": factor, "rows": factor @ frame.mT}


def _factor_of_rows(study: SubsetStudy, n: int, mixing: Floats | None, streams: Streams) -> Block:
    rows = _columns(study, n, mixing, streams, streams)
    factor = np.linalg.cholesky(rows @ rows.mT)
    return {"factor": factor, "rows": rows} if study.cross_validates else {"factor": factor}


def _glm_rows(study: SubsetStudy, n: int, mixing: Floats | None, streams: Streams) -> Block:
    # X is rounded to single precision before y is drawn from it, which halves a shard.
    x = _design(study, n, mixing, streams).astype(np.float32)
    errors = draw_errors(study, n, streams)
    signals = [(study.intercept or 0) + np.array(study.beta[:k]) @ x[:, :k] for k in study.truths]
    return {"x": x, "y": np.stack([respond(study, s, errors, streams) for s in signals], axis=1)}


def _columns(
    study: SubsetStudy, n: int, mixing: Floats | None, of_x: Streams, of_errors: Streams
) -> Floats:
    parts = draw_errors(study, n, of_errors)[:, None], _design(study, n, mixing, of_x)
    return _centred(study, np.concatenate(parts, axis=1))


def _design(study: SubsetStudy, n: int, mixing: Floats | None, streams: Streams) -> Floats:
    """X, shaped replicates × p × n. Column j does not depend on how many follow it."""
    if isinstance(study, ResampledStudy):
        return _resampled(study.population, n, streams.fork("design"))
    x = streams.fork("design").normal(study.width * n).reshape(-1, study.width, n)
    if mixing is not None:
        x = mixing @ x
    if margin := DESIGNS[study.design].margin:
        apply_margin(margin, x)
    return x


def _resampled(population: Floats, n: int, streams: Streams) -> Floats:
    """A sample can miss a rare level. A trace of noise then leaves the other columns selectable."""
    rows = (streams.uniform(n) * len(population)).astype(int)
    x = population.T.take(rows, axis=1).swapaxes(0, 1)
    mean, p = x.mean(axis=-1, keepdims=True), x.shape[1]
    root = np.linalg.cholesky(x @ x.mT / n - mean * mean.mT + 1e-11 * np.eye(p))
    if (singular := root.diagonal(axis1=1, axis2=2).min(axis=1) < _TRACE).any():
        x[singular] += _TRACE * Streams(streams.states[singular]).normal(p * n).reshape(-1, p, n)
    return x


def _centred(study: SubsetStudy, columns: Floats) -> Floats:
    return columns - columns.mean(axis=-1, keepdims=True) if study.has_intercept else columns
