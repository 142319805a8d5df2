"""How a job declines to be forked.

This is not in forkserver.py, whose libraries would then count in every job's fingerprint.
"""

is_forked = False  # the server sets this in each job that it forks


class NeedsFreshInterpreter(BaseException):
    """The server then runs the job's script again, in an interpreter of its own."""
