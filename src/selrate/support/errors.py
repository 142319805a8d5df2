"""The one exception that means: the input is at fault, and the message says how."""


class InputError(ValueError):
    """Bad input. The command line prints the message and exits 2."""
