"""The ways things go wrong. None of them is ever turned into a score."""


class SpineError(Exception):
    """A problem that the user can act on: shown as a message, never as a traceback."""

    exit_code = 2


class BadInput(SpineError):
    """A flag, a file or a model name is wrong."""


class Halt(SpineError):
    """The whole run must stop. Everything so far is saved, and the run can be resumed."""

    exit_code = 3


class Unsaved(Halt):
    """A halt in which some answered calls could not be written."""


class CutShort(Exception):
    """One conversation cannot go on.

    `passing=True` says that the fault is transient, as a time-out is, so a resume tries again.
    """

    def __init__(self, cause: str, detail: str = "", *, role: str = "", passing: bool = False):
        super().__init__(detail or cause)
        self.cause, self.detail, self.role, self.passing = cause, detail, role, passing


class Unusable(Exception):
    """A proxy or judge answered, but not in a way that can be used. It is asked again."""
