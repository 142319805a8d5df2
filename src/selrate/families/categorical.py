"""What ordinal and multinomial responses share. Their categories are numbered 0, 1, …, K − 1."""

import numpy as np

from selrate.families.base import Draws, Family
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.limits import MAX_CATEGORIES
from selrate.support.schema import whole_number

DEFAULT_CATEGORIES = 3


def check_categories(categories: int) -> None:
    if whole_number("categories", categories, 2) > MAX_CATEGORIES:
        raise InputError(f"categories: at most {MAX_CATEGORIES}, got {categories}")


class Categorical(Family):
    """`probabilities` and `joint_information` take the place of `mean` and `information`."""

    needs = "categories numbered from 0"

    def probabilities(self, eta: Floats) -> Floats:
        """… × categories × n."""
        raise NotImplementedError

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        at_most = self.probabilities(eta)[..., :-1, :].cumsum(axis=-2)
        return (streams.uniform(eta.shape[-1])[:, None] > at_most).sum(axis=1, dtype=float)

    def invalid(self, y: Floats) -> Flags:
        return (y < 0) | (y >= self.categories) | (y != np.round(y))
