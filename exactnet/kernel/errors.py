"""The errors that exactnet raises on purpose."""


class Error(Exception):
    """Bad input. The message names the place and the cause."""


class LimitError(Error):
    """The input is past a stated limit of size or nesting."""


class Refusal(Error):
    """The kernel does not accept a term, a step or a certificate."""
