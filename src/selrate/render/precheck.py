"""Faults of fonts that can be found before anything is simulated."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from selrate.config.analyses import Sources
from selrate.config.exhibits import ExhibitKind
from selrate.config.labels import labels_of
from selrate.config.levels import factors
from selrate.config.scenarios import studies_behind
from selrate.config.style import BUNDLED_FONTS, Style
from selrate.support.errors import under

# All but Latin, Greek and the minus sign, which matplotlib's own fonts have.
_RARE = re.compile("[^ -~¡-ſαβγδεθλμρσ−]")


def check_figures(exhibits: Mapping[str, ExhibitKind], sources: Sources, style: Style) -> None:
    """Refuse a font that is not installed, and a character that no installed font has.

    matplotlib is slow to load, and is loaded only if there is a doubt.
    """
    unusual = {
        text: name
        for name, exhibit in exhibits.items()
        for text in ([] if exhibit.tabular else _texts(_wording(exhibit, sources)))
        if _RARE.search(text)
    }
    if style.font in BUNDLED_FONTS and not unusual:
        return
    from selrate.render.fonts import check_font, families_for

    check_font(style.font)
    for text, name in unusual.items():
        with under(f"exhibits.{name}"):
            families_for(text, style.font)


def _wording(exhibit: ExhibitKind, sources: Sources) -> list[Any]:
    """All that a figure may print of what the user wrote."""
    keys = [factors(sources[name], sources) for name in exhibit.sources()]
    own = exhibit.model_dump(exclude={"caption", "scenario"})
    return [own, labels_of(studies_behind(exhibit, sources)), keys]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
