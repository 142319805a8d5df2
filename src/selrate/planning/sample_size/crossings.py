"""Where a rate, as a function of n, passes through a level."""

import functools
from collections.abc import Callable, Sequence

RESOLUTION = 1000  # no simulation can tell apart sizes that differ by one part in so many


class RateCurve:
    """A function of n that is first looked at on the grid `sizes`, outwards from `start`.

    The rate need not rise with n. Near n = p + 2 it can fall, so `start` lies well above that, and
    the curve is followed downwards only while it stays at the level. A lucky tiny n is no answer.
    """

    def __init__(self, rate: Callable[[int], float], sizes: Sequence[int], start: int) -> None:
        self.rate = functools.cache(rate)
        self.sizes = [sizes[0] - 1, *sizes]  # the first is too small to try, and counts as short
        self.start = self.sizes.index(start)

    def bracket(self, level: float) -> tuple[int, int] | None:
        """The sizes of the grid on either side of the rise. None if there is no rise."""
        index = self.start
        while not self.rate(self.sizes[index]) >= level:  # a formula can be NaN
            index += 1
            if index == len(self.sizes):
                return None
        while index > 1 and self.rate(self.sizes[index - 1]) >= level:
            index -= 1
        return self.sizes[index - 1], self.sizes[index]

    def rise(self, level: float) -> int | None:
        """The first n at which the rate is `level` or more. None if there is none."""
        ends = self.bracket(level)
        return ends and self._bisect(*ends, level)

    def fall(self, level: float, n: int) -> int | None:
        """The last size past n before the rate falls below `level`. None if it never does."""
        for size in (size for size in self.sizes if size > n):
            if self.rate(size) < level:
                return self._bisect(size, n, level)
            n = size
        return None

    def _bisect(self, short: int, enough: int, level: float) -> int:
        while abs(enough - short) > max(1, enough // RESOLUTION):
            middle = (short + enough) // 2
            if self.rate(middle) >= level:
                enough = middle
            else:
                short = middle
        return enough
