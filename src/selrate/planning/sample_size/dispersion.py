"""Studies whose counts vary more than the fitted family allows, as a pilot's may."""

from functools import cached_property

from selrate.families import Family
from selrate.studies.study import SubsetStudy

_NEGLIGIBLE = 1.001


class DispersedStudy(SubsetStudy):
    """No config describes one."""

    dispersion: float = 1.0
    """The variance of a Poisson or binomial response, over the family's own."""

    @cached_property
    def drawn_family(self) -> Family:
        family = self.response_family
        if self.dispersion < _NEGLIGIBLE:
            return family
        return family.overdispersed(self.dispersion) or family
