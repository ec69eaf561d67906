"""The checks of the lesson "Tapes and tracing"."""

from collections.abc import Callable
from typing import Any

from teachflow.notebook.checks._tensorflow import tf
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr

_SLOPES: list[tuple[Callable[[Any], Any], float, float]] = [  # f, x, and its slope there
    (lambda t: t * t * t, 2.0, 12),
    (lambda t: 1 / t, 0.5, -4),
]


@exercise
def slope(function: Any) -> str:
    def slope_or_hint(*arguments: Any) -> Any:
        if (answer := function(*arguments)) is None:
            raise Mistake(
                "Your function gives `None`. Inside the `with` block, first `watch` x and then "
                "call `f`. Afterwards return `tape.gradient(y, x)`, in that order."
            )
        return answer

    for f, x, right in _SLOPES:
        expect(
            call(slope_or_hint if callable(function) else function, f, tf.constant(x)),
            right,
            (f(x), "That is the value of `f`. Ask the tape for its gradient."),
            otherwise=tr(
                "For one `f`, the slope at {x} is {right}. Take the gradient of `f(x)`.",
                x=x,
                right=right,
            ),
        )
    return "Once `x` is watched, the tape records every op that follows from it."


@exercise
def traces(count: Any) -> str:
    expect(
        count,
        6,
        (1, "One trace serves one kind of arguments. Do all batches have one shape? And `epoch`?"),
        (2, "There are two shapes of batch, yes. But `epoch` is a Python number."),
        (3, "There are three values of `epoch`, yes. But how long is the last batch of each?"),
        (4, "A trace is for both arguments together: count each pair of `epoch` and shape."),
        (5, "A trace is for both arguments together: count each pair of `epoch` and shape."),
        (21, "That counts the calls. Batches of one shape share a trace, whatever their numbers."),
        otherwise="Count the shapes that `batch` has, and the values that `epoch` has.",
    )
    return "Batches of 8 and of 2, with each of three Python numbers, make 2 · 3 kinds of call."


@exercise
def counter(make_counter: Any) -> str:
    first = call(make_counter)
    if not hasattr(first, "get_concrete_function"):
        raise Mistake("Return a `tf.function`, with no brackets after its name.")
    counts = [int(call(first)) for _ in range(3)]
    if len(set(counts)) == 1:
        raise Mistake(
            tr(
                "It gives {count} every time. Python runs only during tracing, so keep the count "
                "in a `tf.Variable`, and change it with `assign_add`.",
                count=counts[0],
            )
        )
    shared = "The counters share one count. Make the variable inside `make_counter`."
    second = int(call(call(make_counter)))
    if second > counts[-1] > counts[0]:
        raise Mistake(shared)
    expect(
        counts,
        [1, 2, 3],
        ([0, 1, 2], "It counts from 0. Add first, and return the new value."),
        otherwise=tr("Three calls should give 1, 2 and 3, but yours give {counts}.", counts=counts),
    )
    expect([second, int(call(first))], [1, 4], otherwise=shared)
    return "The graph holds the variable itself, so each run starts from the last one's count."
