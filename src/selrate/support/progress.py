"""The progress bar of a long computation."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Advance = Callable[[int], object]  # it is told how much more is done

_DELAY = 2  # seconds before a bar appears


@contextmanager
def progress_bar(shown: bool, unit: str = " data sets", **look: Any) -> Iterator[Advance]:
    """A bar on stderr, which vanishes at the end. `look` has further options of tqdm's."""
    if not shown:
        yield lambda _: None
        return
    from tqdm import tqdm  # slow to load

    redraw = 0.2 if sys.stderr.isatty() else 10  # a log keeps every drawing
    with tqdm(unit=unit, delay=_DELAY, mininterval=redraw, leave=False, **look) as bar:
        yield bar.update
