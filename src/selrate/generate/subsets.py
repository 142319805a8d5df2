"""Data sets of a subset study.

A linear data set is reduced to `factor`, the lower Cholesky factor of the Gram matrix of
[ε, x₁, …, x_p], centred if models have an intercept. Its leading blocks serve every smaller p,
and since y = Xβ + σε it serves every β and σ. Where a method or measure needs them, `rows` has
those centred columns, and `means` what was taken off them.

Other families' data sets keep their rows: `x`, and a `y` for each true model. Where X can be
singular, `independent` counts its leading columns that are not.
"""

from collections.abc import Callable

import numpy as np

from selrate.generate.data import Block, Sampler, draw_errors, respond
from selrate.generate.design import draw_design, mend_singular
from selrate.generate.streams import Streams
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats

CACHED_VALUES = 40_000  # rows are drawn and reduced in pieces that stay in the processor's cache


def subset_sampler(
    study: SubsetStudy, n: int, seed: int, *, rows: bool = False, mend: bool = True
) -> Sampler:
    """A function that draws any range of the study's replicates at sample size n.

    `rows` asks for them even if no method does. Without `mend`, a singular X is left as drawn.
    """
    rows = rows or study.needs_rows
    mend = mend and study.may_be_singular and study.fits_full_model
    fixed = None
    if study.is_linear and study.fixed_design:
        fixed = _fixed_design(study, n, rows)
    # How many numbers a data set has while it is drawn: X, or only ε, or neither.
    values = n * study.column_count()
    if fixed and not rows:
        values = n
    elif study.normal_design and not rows:
        values = 0 if study.errors == "normal" else n

    def draw(streams: Streams) -> Block:
        if fixed:
            return fixed(streams)
        if study.is_linear and study.normal_design:
            return _wishart_factor(study, n, streams, rows)
        x = draw_design(study, n, streams)
        if not study.is_linear and not study.x:
            x = x.astype(np.float32)  # before y is drawn from it; that halves a shard
        block: Block = {"independent": mend_singular(study, x, streams)} if mend else {}
        if not study.is_linear:
            return block | {"x": x, "y": _responses(study, x, streams)}
        regular = mend or not study.may_be_singular
        return block | _factor_of_rows(study, x, streams, rows, regular)

    def sample(replicates: range) -> Block:
        streams = Streams.open(seed, [study.family, study.design, study.errors, n], replicates)
        step = max(1, CACHED_VALUES // values) if values else len(streams)
        pieces = [draw(streams[i : i + step]) for i in range(0, len(streams), step)]
        block = pieces[0]
        if len(pieces) > 1:
            block = {name: np.concatenate([piece[name] for piece in pieces]) for name in block}
        return block | {"keys": streams.fork("ties").states}

    return sample


def _wishart_factor(study: SubsetStudy, n: int, streams: Streams, rows: bool) -> Block:
    """Normal X is rotation invariant, so ε matters through its length alone (Bartlett 1933)."""
    size = study.width + 1  # ε, then X
    df = n - study.has_intercept  # centring takes a dimension
    rank = min(size, df)
    draw = streams.fork("design")
    factor = draw.bartlett(df, rank)
    if rank < size:
        # The first columns span the whole space, so the rest are plain normal vectors in it.
        beyond = draw.normal((size - rank) * rank).reshape(-1, size - rank, rank)
        factor = np.concatenate([factor, beyond], axis=1)
    block = {"factor": factor}
    if study.has_intercept and (rows or not study.counts_only):
        # A normal sample's means are independent of its centred cross-products.
        block["means"] = streams.fork("means").normal(size) / np.sqrt(n)
        if not study.independent:
            block["means"][:, 1:] = (study.mixing @ block["means"][:, 1:, None])[:, :, 0]
    if study.errors != "normal":
        errors, mean = _centred(study, draw_errors(study, n, streams))
        factor[:, 0, 0] = np.sqrt(np.vecdot(errors, errors))
        if "means" in block:
            block["means"][:, 0] = mean
    if not study.independent:
        factor[:, 1:] = study.mixing @ factor[:, 1:]
    if rows:
        # Drawn given the factor, so that every method sees the same data sets: they are the factor
        # times a random orthonormal frame, whose first vector points along ε.
        z = streams.fork("frame").fork("design").normal((rank - 1) * n).reshape(len(streams), -1, n)
        directions = np.concatenate([draw_errors(study, n, streams)[:, None], z], axis=1)
        frame, triangle = np.linalg.qr(_centred(study, directions)[0].mT)
        # QR leaves each vector's sign open. Gram and Schmidt's keeps the frame uniform.
        signs = np.sign(triangle.diagonal(axis1=1, axis2=2))
        block["rows"] = (factor * signs[:, None]) @ frame.mT
    return block


def _factor_of_rows(
    study: SubsetStudy, x: Floats, streams: Streams, rows: bool, regular: bool
) -> Block:
    errors = draw_errors(study, x.shape[-1], streams)
    columns, means = _centred(study, np.concatenate([errors[:, None], x], axis=1))
    block = {"rows": columns} if rows else {}
    if study.has_intercept and (rows or not study.counts_only):
        block["means"] = means
    if not (regular and study.fits_full_model):
        # Any root of the Gram matrix serves the methods that do not fit every column.
        return block | {"factor": _any_root(columns)}
    return block | {"factor": _lower_factors(columns)}


def _fixed_design(study: SubsetStudy, n: int, rows: bool) -> Callable[[Streams], Block]:
    """X = R'Q' is factorised once. A data set adds only Q'ε, and the length of the rest of ε."""
    assert study.x
    x, x_means = _centred(study, study.x.columns[: study.column_count(), :n])
    frame, triangle = np.linalg.qr(x.T)
    frame = np.ascontiguousarray(frame.T)

    def draw(streams: Streams) -> Block:
        errors, mean = _centred(study, draw_errors(study, n, streams))
        # Rows: ε, then X's columns. Columns: the direction that is outside X's span, then Q's.
        root = np.zeros((len(streams), len(x) + 1, len(frame) + 1))
        root[:, 1:, 1:] = triangle.T
        root[:, 0, 1:] = np.matvec(frame, errors)
        rest = np.vecdot(errors, errors) - np.vecdot(root[:, 0], root[:, 0])
        root[:, 0, 0] = np.sqrt(np.maximum(rest, 0))
        block = {"factor": _lower_factors(root) if study.fits_full_model else root}
        if study.has_intercept:
            block["means"] = np.column_stack([mean, np.tile(x_means, (len(mean), 1))])
        if rows:
            block["rows"] = np.hstack([errors[:, None], np.tile(x, (len(streams), 1, 1))])
        return block

    return draw


def _lower_factors(columns: Floats) -> Floats:
    """Of the Gram matrix of one data set's columns, or of each of a batch's."""
    try:
        return np.asarray(np.linalg.cholesky(columns @ columns.mT), float)
    except np.linalg.LinAlgError:
        if columns.ndim == 2:
            return _any_root(columns)
        # One at a time, so that a singular data set changes no bit of the others.
        return np.stack([_lower_factors(one) for one in columns])


def _any_root(columns: Floats) -> Floats:
    return np.asarray(np.linalg.qr(columns.mT, mode="r")).mT


def _responses(study: SubsetStudy, x: Floats, streams: Streams) -> Floats:
    errors = draw_errors(study, x.shape[-1], streams)
    intercept = np.reshape(study.intercept or 0, (-1, 1))
    signals = [
        intercept + study.coefficients(k, k) @ x[:, : study.column_count(k)] for k in study.truths
    ]
    return np.stack([respond(study, signal, errors, streams) for signal in signals], axis=1)


def _centred(study: SubsetStudy, columns: Floats) -> tuple[Floats, Floats]:
    if not study.has_intercept:
        return columns, np.zeros(columns.shape[:-1])
    means = columns.mean(axis=-1)
    centred = columns - means[..., None]
    # Rounding can leave a trace of a constant column, which a fit would take for a predictor.
    if (np.abs(centred[..., 0]) < 1e-12 * np.abs(means)).any():
        centred[(centred == centred[..., :1]).all(axis=-1)] = 0
    return centred, means
