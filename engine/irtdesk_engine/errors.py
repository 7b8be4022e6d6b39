"""The two ways in which an engine call ends without a result."""


class InputError(ValueError):
    """The input cannot be used. The message is a plain sentence for the user, with the cause."""


class Cancelled(Exception):
    """The caller asked a running job to stop."""
