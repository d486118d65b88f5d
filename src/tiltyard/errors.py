"""The errors that Tiltyard raises on purpose."""


class TiltyardError(ValueError):
    """Bad input. The message names the cause and is fit to show as it stands."""


class LimitError(TiltyardError):
    """A job past one of the stated limits."""


class TooLargeError(LimitError):
    """A fight too large to work out exactly. It can still be simulated."""


class RuleError(TiltyardError):
    """A fault in a system's own rules. The message points at the line or the field."""
