"""What a block of replicates consists of, and the part of drawing it that all studies share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from selrate.generate.streams import Streams
from selrate.studies.study import Study
from selrate.support.arrays import Floats

# Named arrays with a row a replicate. "keys" always comes along: it breaks ties.
Block = dict[str, NDArray]
Sampler = Callable[[range], Block]


def draw_errors(study: Study, n: int, streams: Streams) -> Floats:
    """ε, before it is multiplied by σ. Asked twice, it gives the same errors."""
    return study.error_law.draw(streams.fork("errors"), n)


def respond(study: Study, signal: Floats, errors: Floats, streams: Streams) -> Floats:
    """y, given the true mean or linear predictor. A multinomial response has several of those."""
    noisy = signal + study.sigma * (errors[:, None] if signal.ndim == 3 else errors)
    if study.response == "threshold":
        return np.where(noisy > 0, 1.0, 0.0)
    return study.drawn_family.draw(noisy, streams.fork("response"))
