"""The two errors that end a command with one sentence instead of a traceback."""


class UnusableInput(Exception):
    """A wrong call or input. The message names the cause and the remedy."""


class GraderFault(Exception):
    """The kit or its machine failed. This says nothing about a student's work."""
