"""Studies whose counts vary more than the fitted family allows, as a pilot's may."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selrate.families import Family
from selrate.families.base import Draws
from selrate.families.binomial import Binomial, expit
from selrate.families.poisson import Poisson, draw_counts
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats


@dataclass(frozen=True)
class _ClusteredCounts(Poisson):
    """Neyman's type A law: a Poisson number of clusters, each of a Poisson size."""

    dispersion: float

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        size = self.dispersion - 1
        return draw_counts(size * draw_counts(self.mean(eta) / size, streams), streams)


@dataclass(frozen=True, eq=False)
class _CorrelatedTrials(Binomial):
    """Each of a row's trials copies a shared one, with a chance that sets their correlation."""

    dispersion: float = 1.0

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        trials = np.asarray(self.trials, float)
        chance = expit(eta)
        copying = np.sqrt(np.minimum((self.dispersion - 1) / (trials - 1), 1))
        shared = streams.uniform(eta.shape[-1]) < chance
        return streams.binomial(trials, (1 - copying) * chance + copying * shared)


def can_be_overdispersed(family: Family) -> bool:
    several = isinstance(family, Binomial) and bool(np.min(family.trials) > 1)
    return family.name == "poisson" or several


class DispersedStudy(SubsetStudy):
    """No config describes one."""

    dispersion: float = 1.0
    """The variance of a Poisson or binomial response, over the family's own."""

    @cached_property
    def drawn_family(self) -> Family:
        family = self.response_family
        if self.dispersion < 1.001:
            return family
        if isinstance(family, Binomial):
            return _CorrelatedTrials(family.trials, self.dispersion)
        return _ClusteredCounts(self.dispersion)
