"""The errors that TensorFlow raises when an op fails, which are TeachflowErrors too.

While a function is traced it raises ValueError and TypeError instead, as the core does.
"""

from teachflow.core.errors import OutOfMemoryError, TeachflowError, UsageError, WrongTypeError
from teachflow.core.program import current_block
from teachflow.dialects.tensorflow._names import publish
from teachflow_kernels.arrays import TEXT


class OpError(TeachflowError):
    """An op failed while it ran."""

    @property
    def message(self) -> str:
        return str(self)


class InvalidArgumentError(OpError):
    """An op was given values that it cannot work with."""


class AddendError(InvalidArgumentError, WrongTypeError):
    """A value cannot take the dtype of the tensor that it is added to."""


class OutOfRangeError(OpError):
    """An iterator has reached its end."""


class NotFoundError(OpError):
    """A file is not there."""


class DataLossError(OpError):
    """Data is damaged, or would have to be cut."""


class ResourceExhaustedError(OpError, OutOfMemoryError):
    """A tensor does not fit in the memory of its device."""


class StateError(TeachflowError, RuntimeError):
    """Something was used in a way, or at a time, that TensorFlow forbids."""


def invalid(problem: str, fix: str = "") -> TeachflowError:
    """What TensorFlow raises for a bad operand, which depends on whether it is tracing."""
    return (UsageError if current_block() else InvalidArgumentError)(problem, fix)


def translated(error: TeachflowError) -> TeachflowError:
    """A core op's refusal, in TensorFlow's words and of the class that TensorFlow raises now."""
    if current_block() is None:
        return as_invalid_argument(error)
    _reword(error)
    return error


def as_invalid_argument(error: TeachflowError) -> OpError:
    """The same refusal, as the class that TensorFlow raises when a running op fails."""
    _reword(error)
    if isinstance(error, OpError):
        return error
    kind = ResourceExhaustedError if isinstance(error, MemoryError) else InvalidArgumentError
    twin = kind(error.problem, error.fix)
    vars(twin).update(vars(error))
    return twin


def _reword(error: TeachflowError) -> None:
    error.problem = error.problem.replace(str(TEXT), "string")
    error.operands = [
        (name, shape, str(dtype).replace(str(TEXT), "string"))
        for name, shape, dtype in error.operands
    ]
    if isinstance(error, WrongTypeError) and "Cast" in error.fix:
        error.fix = "Convert with tf.cast(x, dtype)."
        if any(dtype == "float64" for *_, dtype in error.operands):
            error.fix += " NumPy makes float64, and TensorFlow float32."


__all__ = [
    "DataLossError", "InvalidArgumentError", "NotFoundError", "OpError", "OutOfRangeError",
    "ResourceExhaustedError",
]  # fmt: skip
publish(globals())
