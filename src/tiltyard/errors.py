"""The errors that Tiltyard raises on purpose."""

from tiltyard.messages import Term


class TiltyardError(ValueError):
    """Bad input. The message names the cause and is fit to show as it stands."""

    @property
    def terms(self) -> list[Term]:
        """The remedies and places in the message, as data, for a front to word or to act on."""
        return [part for part in getattr(str(self), "parts", ()) if isinstance(part, Term)]


class LimitError(TiltyardError):
    """A job past one of the stated limits."""


class TooLargeError(LimitError):
    """A fight too large to work out exactly. It can still be simulated."""


class RuleError(TiltyardError):
    """A fault in a system's own rules. The message points at the line or the field."""


class NotWrittenError(TiltyardError):
    """A question needs written rules, and the game's are in Python and cannot be written out."""
