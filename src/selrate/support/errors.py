"""What goes wrong by no fault of selrate's: bad input, and a crash of a user's code."""


class InputError(ValueError):
    """Bad input. The command line prints the message and exits 2."""


class Crash(RuntimeError):
    """A user's code broke in a way that is no result. The run stops with its traceback."""
