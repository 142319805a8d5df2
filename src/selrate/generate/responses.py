"""Responses given their linear predictor."""

import numpy as np

from selrate.generate.streams import Streams
from selrate.support.arrays import Floats


def draw_response(family: str, predictor: Floats, streams: Streams) -> Floats:
    """Bernoulli (logistic) or Poisson draws, a row a replicate, under the canonical link."""
    with np.errstate(over="ignore"):
        if family == "poisson":
            return streams.poisson(np.exp(predictor))
        return 1.0 * (streams.uniform(predictor.shape[-1]) * (1 + np.exp(-predictor)) < 1)


def glm_weights(family: str, predictor: Floats) -> Floats:
    """The variance of each response, which is its weight in the Fisher information."""
    if family == "poisson":
        return np.exp(predictor)
    odds = np.exp(-np.abs(predictor))
    return odds / (1 + odds) ** 2
