"""Which errors does TensorFlow raise when an op fails? These, which are TeachflowErrors too.

While a function is traced it raises ValueError and TypeError instead, as the core does.
"""

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.program import current_block
from teachflow.dialects.tensorflow._names import publish


class OpError(TeachflowError):
    """An op failed while it ran."""

    @property
    def message(self) -> str:
        return str(self)


class InvalidArgumentError(OpError):
    """An op was given values that it cannot work with."""


class OutOfRangeError(OpError):
    """An iterator has reached its end."""


class NotFoundError(OpError):
    """A file is not there."""


class DataLossError(OpError):
    """Data is damaged, or would have to be cut."""


class StateError(TeachflowError, RuntimeError):
    """Something was used in a way, or at a time, that TensorFlow forbids."""


def invalid(problem: str, fix: str = "") -> TeachflowError:
    """What TensorFlow raises for a bad operand, which depends on whether it is tracing."""
    return (UsageError if current_block() else InvalidArgumentError)(problem, fix)


def as_invalid_argument(error: TeachflowError) -> OpError:
    """The same refusal, as the class that TensorFlow raises when a running op fails."""
    if isinstance(error, OpError):
        return error
    twin = InvalidArgumentError(error.problem, error.fix)
    vars(twin).update(vars(error))
    return twin


__all__ = ["DataLossError", "InvalidArgumentError", "NotFoundError", "OpError", "OutOfRangeError"]
publish(globals())
