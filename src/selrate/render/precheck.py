"""What can be known to be wrong with the figures before anything is simulated."""

from collections.abc import Mapping

from selrate.specs.analyses import Sources
from selrate.specs.exhibits import ExhibitKind
from selrate.specs.style import Style


def check_figures(exhibits: Mapping[str, ExhibitKind], sources: Sources, style: Style) -> None:
    if style.font != Style().font:
        from selrate.render.style import check_font  # matplotlib is slow to load

        check_font(style.font)
