"""Lists, counts and values as messages and exhibits print them."""

import difflib
from collections.abc import Iterable


def listing(items: Iterable[object], most: int = 8) -> str:
    """`a, b, c`, cut short after `most` items."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def close_to(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: what was probably meant, or what there is."""
    known = list(known)
    guess = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {guess[0]!r}?" if guess else f"choose from {', '.join(known) or '(none)'}"


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_text(value: object) -> str:
    """A key's value, as `where` compares it: 50 and 50.0 are alike."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def interval(low: float, high: float) -> str:
    """`[1, 3]`."""
    return f"[{low:g}, {high:g}]"
