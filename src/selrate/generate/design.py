"""The rows of X in a subset study."""

import numpy as np

from selrate.generate.margins import with_margins
from selrate.generate.streams import Streams
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats, Ints
from selrate.support.rank import aliased, centred

_TRACE = 1e-3  # standard deviations


def draw_design(study: SubsetStudy, n: int, streams: Streams) -> Floats:
    """X, shaped replicates × columns × n. Column j does not depend on how many follow it."""
    draw = streams.fork("design")
    if study.x is None:
        z = draw.normal(study.width * n).reshape(-1, study.width, n)
        return with_margins(study.predictor_margins, z if study.independent else study.mixing @ z)
    columns = study.x.columns[: study.column_count()]
    if study.fixed_design:
        return np.broadcast_to(columns[:, :n], (len(streams), len(columns), n))
    rows = (draw.uniform(n) * study.x.rows).astype(int)
    return columns.take(rows, axis=1).swapaxes(0, 1)


def population(study: SubsetStudy, rows: int) -> Floats:
    """Rows × columns that stand for the law of X: the user's matrix, or a fixed large sample."""
    if study.x:
        return study.x.columns[: study.column_count()].T
    return draw_design(study, rows, Streams.open(0, ["population"], range(1)))[0].T


def mend_singular(study: SubsetStudy, x: Floats, streams: Streams) -> Ints:
    """For each data set, how many leading columns are linearly independent.

    A sample can miss a rare level. The dependent columns of x get a trace of noise, so that the
    arithmetic on the others goes through.
    """
    _, columns, n = x.shape
    tested = centred(x) if study.has_intercept else np.asarray(x, float)
    gram = tested @ tested.mT
    dependent = aliased(gram, gram.diagonal(axis1=1, axis2=2))
    if (singular := dependent.any(axis=1)).any():
        noise = Streams(streams.states[singular]).fork("trace").normal(columns * n)
        spread = _TRACE * study.column_deviations * dependent[singular]
        x[singular] += spread[:, :, None] * noise.reshape(-1, columns, n)
    return np.where(singular, dependent.argmax(axis=1), columns)
