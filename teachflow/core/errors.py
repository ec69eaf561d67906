"""Refusals. Each says what went wrong, with which values, on which line, and the fix."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from traceback import clear_frames
from typing import Any

from teachflow.core.naming import label_now
from teachflow.core.source import Source, user_source

Shape = tuple[int | None, ...]  # None is a size that is unknown until the Program runs


class TeachflowError(Exception):
    """The base of every deliberate refusal."""

    def __init__(self, problem: str, fix: str = "") -> None:
        super().__init__(problem, fix)
        self.problem, self.fix = problem, fix
        self.source = user_source()
        self.written_at: Source | None = None  # where the op was added, if it failed in a run
        self.layer = ""  # the innermost that was being called
        self.operands: list[tuple[str, Shape, Any]] = []  # name, shape and dtype

    def __str__(self) -> str:
        lines = [self.problem]
        if self.operands:
            arrays = [x for x in self.operands if str(x[2]) != "object"]  # not sequences' offsets
            shown = [f"{name} {dtype}{shape_text(shape)}" for name, shape, dtype in arrays]
            lines.append("  Given: " + ", ".join(text.strip() for text in shown[:6]))
        if self.layer:
            lines.append(f"  In the layer {self.layer}")
        if self.written_at and self.written_at != self.source:
            lines += [f"  Written at {self.written_at}", f"  Run at {self.source}"]
        elif not self.source.is_in_ipython:  # then it is a magic's error, shown under its cell
            lines.append(f"  At {self.source}")
        return "\n".join([*lines, f"  Fix: {self.fix}"] if self.fix else lines)


class UsageError(TeachflowError, ValueError):
    """An argument has a value that cannot work, or a step came too early."""


class NoValueError(UsageError):
    """A tensor of a Program was asked for its numbers."""


class WrongTypeError(TeachflowError, TypeError):
    """A value is of the wrong type, or holds the wrong kind of number."""


class ShapeError(TeachflowError, ValueError):
    """Shapes do not fit. `clashes` lists the guilty sizes, each as (operand number, axis)."""

    def __init__(self, problem: str, fix: str = "", clashes: Sequence[tuple[int, int]] = ()):
        super().__init__(problem, fix)
        self.clashes = list(clashes)


class OutOfRangeError(TeachflowError, IndexError):
    """An index or a label points past the end."""


class DeviceError(TeachflowError, RuntimeError):
    """A Place cannot be used."""


class OutOfMemoryError(DeviceError, MemoryError):
    """An array does not fit in the memory of its Place."""


class UnsupportedName(TeachflowError, AttributeError):
    """A dialect lacks this attribute."""


class UnsupportedModule(TeachflowError, ModuleNotFoundError):
    """A dialect lacks this module."""


def _array_for_a_number(error: BaseException) -> str:
    """Older programs print a fetched loss like this, which NumPy 2.4 refuses."""
    wordings = "0-dimensional arrays can be converted", "real number, not numpy.ndarray"
    if isinstance(error, TypeError) and any(wording in str(error) for wording in wordings):
        return '  Fix: If the array has one element, take it out first: "%f" % loss.item().'
    return ""


# Each may know why Python, or a library, raised an error. It answers with a note, or with "".
explainers: list[Callable[[BaseException], str]] = [_array_for_a_number]


def add_notes(error: BaseException) -> None:
    """For an error that is not ours, and is about to be shown."""
    for explain in () if isinstance(error, TeachflowError) else explainers:
        if note := explain(error):
            error.add_note(note)


def shape_text(shape: Iterable[int | None]) -> str:
    return "[" + ", ".join("?" if size is None else str(size) for size in shape) + "]"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the name that was probably misspelt, or nothing if none is near."""
    known = list(known)
    nearest = [x for x in difflib.get_close_matches(name, known) if _is_misspelt(name, x)]
    nearest += [other for other in known if other.lower() == name.lower()]  # Relu, for ReLU
    return f"Did you mean {nearest[0]!r}?" if nearest else ""


def _is_misspelt(name: str, known: str) -> bool:
    """Nearly the same, or one letter apart. `Session` is no misspelling of `version`."""
    matcher = difflib.SequenceMatcher(None, name.lower(), known.lower())
    matching = sum(block.size for block in matcher.get_matching_blocks())
    return matcher.ratio() >= 0.8 or matching == max(len(name), len(known)) - 1


# By the words of a kernel's IndexError.
_OUT_OF_RANGE = {
    "needs labels": "Count the classes from 0. If you do, raise the number of classes, or outputs.",
    "needs indices": "Count from 0. For an embedding, give the table a row for each id.",
}


def explained(
    error: Exception, op_name: str, inputs: Sequence[Any], values: Sequence[Any]
) -> TeachflowError:
    """Turn whatever a rule or a kernel raised into a refusal that names the op and its operands."""
    if isinstance(error, TeachflowError):
        if error.operands or error.written_at:  # an op inside this one has explained it already
            return error
        refusal = error
    elif isinstance(error, MemoryError):
        refusal = out_of_memory(error)
    elif isinstance(error, IndexError):
        fixes = (fix for words, fix in _OUT_OF_RANGE.items() if words in str(error))
        refusal = OutOfRangeError(f"{error}.", next(fixes, ""))
    else:
        refusal = UsageError(f"{type(error).__name__}: {error}".splitlines()[0])
    refusal.problem = f"{op_name}: {refusal.problem}"
    refusal.operands = [(label_now(x), tuple(v.shape), v.dtype) for x, v in zip(inputs, values)]
    return refusal


def out_of_memory(error: MemoryError) -> OutOfMemoryError:
    clear_frames(error.__traceback__)  # a notebook keeps its last error, and so all these arrays
    return OutOfMemoryError(
        str(error) or "Out of memory.",
        "Use a smaller batch or network, and `del` large tensors that you no longer need.",
    )
