"""What goes wrong by no fault of selrate's: bad input, and a crash of a user's code."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The command line prints the message and exits 2."""


class Crash(RuntimeError):
    """A user's code broke in a way that is no result. The run stops with its traceback."""


@contextmanager
def under(key: str) -> Iterator[None]:
    """Bad input that is met in here is said to be under this key."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
