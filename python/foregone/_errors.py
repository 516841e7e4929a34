"""Why there is no answer. Each message is the one that the command line shows."""


class Error(Exception):
    """The base of the exceptions that solving raises."""

    __module__ = "foregone"


class FaultError(Error):
    """Something is wrong with the model."""

    __module__ = "foregone"


class UsageError(Error, ValueError):
    """Something is wrong with the request."""

    __module__ = "foregone"


class LimitError(Error):
    """Time or memory ran out."""

    __module__ = "foregone"
