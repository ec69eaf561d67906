"""The parts of a check: a small function that looks at an answer, and says what it sees.

>>> @exercise
... def area(answer):
...     expect(answer, 12, (7, "That is the sum of the sides."), otherwise="Multiply the sides.")
...     return "3 rows of 4 make 12."

A check never raises, so no answer can stop "Run All". Each lesson has its checks in `checks/`.
A hint is translated as a whole. One with values in it is written `tr("It has {n} rows.", n=n)`.
"""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, wraps
from html import escape
from typing import Any, Literal, overload

import numpy as np

from teachflow import ops
from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.tensor import Tensor
from teachflow_widgets import fonts
from teachflow_widgets.translation import tr, translatable

__all__ = [
    "Mistake",
    "Verdict",
    "as_function",
    "call",
    "exercise",
    "expect",
    "hinting",
    "tr",
]

Outcome = Literal["Correct", "Not yet", "Your turn"]

# The heading of each, and a colour that shows on a light page and on a dark one.
_LOOKS = {
    "Correct": (translatable("Correct."), "0, 158, 115"),
    "Not yet": (translatable("Not yet."), "230, 140, 0"),
    "Your turn": (translatable("Your turn."), "128, 138, 153"),
}


class Mistake(TeachflowError):
    """Raised by a check, with a hint that fits this particular wrong answer."""

    def __init__(self, hint: str) -> None:
        super().__init__(hint)
        self.hint = hint


class _Unanswered(Exception):
    """The `...` is still there."""


@dataclass(frozen=True, repr=False)
class Verdict:
    outcome: Outcome
    message: str

    def __repr__(self) -> str:
        return f"{tr(_LOOKS[self.outcome][0])} {self.message}"

    def _repr_html_(self) -> str:
        heading, colour = _LOOKS[self.outcome]
        style = (
            f"border-left: 4px solid rgb({colour}); background-color: rgba({colour}, 0.12); "
            "padding: 8px 12px; white-space: pre-wrap"
        )
        message = re.sub("`([^`]+)`", r"<code>\1</code>", escape(self.message))
        words = f"<b>{escape(tr(heading))}</b> {message}"
        if font := str(fonts.embedded(words)):  # the machine may have none for Chinese
            style += f"; font-family: system-ui, sans-serif, {fonts.FAMILY}"
        return f'{font}<div style="{style}">{words}</div>'


Check = Callable[..., str]


@overload
def exercise(check: Check, *, points: float | None = None) -> Callable[..., Verdict]: ...
@overload
def exercise(*, points: float) -> Callable[[Check], Callable[..., Verdict]]: ...
def exercise(check: Check | None = None, *, points: float | None = None) -> Any:
    """Make a check from a function that raises a Mistake, or returns why the answer is right.

    In marking it is worth one point, or as many as `@exercise(points=3)` says.
    """
    if points is not None and not (isinstance(points, int | float) and 0 <= points < math.inf):
        raise UsageError(f"An exercise cannot be worth {points!r} points.", "Give it 0 or more.")
    if check is None:
        return partial(exercise, points=points)
    if not callable(check):
        raise UsageError(f"{check!r} is not a function.", "For points, write @exercise(points=2).")

    @wraps(check)
    def judge(*answers: Any, **named: Any) -> Verdict:
        try:
            if any(answer is ... for answer in (*answers, *named.values())):
                raise _Unanswered
            with np.errstate(all="ignore"):
                return _accepted(check(*answers, **named))
        except _Unanswered:
            return Verdict("Your turn", tr("Replace each `...` above, and run the cell again."))
        except Mistake as mistake:
            return Verdict("Not yet", tr(str(mistake.hint)))
        except Exception as error:
            return Verdict("Not yet", _in_words(error))

    vars(judge)["points"] = points
    return judge


def _accepted(reason: object) -> Verdict:
    if isinstance(reason, Verdict):  # of another check, which this one ends by calling
        return reason
    if not isinstance(reason, str | None):  # or `return answer == 7` would pass every answer
        raise Mistake(
            tr(
                "The check returned {reason!r:.60}. It must return words, or raise Mistake.",
                reason=reason,
            )
        )
    return Verdict("Correct", tr(reason or ""))


def _in_words(error: Exception) -> str:
    on_a_tensor = isinstance(error, AttributeError) and type(error.obj) is Tensor
    if on_a_tensor and (name := getattr(error, "name", None)) in ops.__all__:
        return tr(
            "A tensor has no `.{name}()`. "
            "Write `from teachflow import ops`, and then `ops.{name}(x, ...)`.",
            name=name,
        )
    return tr("Trying your answer raised {kind}: {error}", kind=type(error).__name__, error=error)


def as_function(answer: Any) -> Any:
    if not callable(answer):
        raise Mistake(tr("Give the check the function itself, with no brackets after its name."))
    return answer


@contextmanager
def hinting(kind: type[Exception], words: str, hint: str) -> Iterator[None]:
    """Give the hint in place of an error of this kind whose message has these words."""
    try:
        yield
    except kind as error:
        if words not in getattr(error, "problem", str(error)):
            raise
        raise Mistake(hint) from None


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """What the student's function returns, provided that they have written it."""
    result = as_function(function)(*arguments)
    if result is None:
        raise Mistake(tr("Your function gives nothing back. End it with `return`."))
    if any(part is ... for part in (result if isinstance(result, list | tuple) else [result])):
        raise _Unanswered
    return result


def expect(answer: Any, right: Any, *mistakes: tuple[Any, str], otherwise: str) -> None:
    """Accept the right numbers. For others give the hint of the known mistake, if it is one."""
    if not _same(answer, right):
        raise Mistake(next((hint for wrong, hint in mistakes if _same(answer, wrong)), otherwise))


def _same(answer: Any, known: Any) -> bool:
    """Equal up to float32 rounding. Axes of size 1 do not count: 7 is as good as [[7]]."""
    numbers = np.squeeze(np.asarray(answer))
    if numbers.dtype.kind not in "biuf":
        raise Mistake(tr("This check needs numbers, but got {answer!r:.60}.", answer=answer))
    wanted = np.squeeze(np.asarray(known))
    return numbers.shape == wanted.shape and np.allclose(numbers, wanted, rtol=1e-4, atol=1e-6)
