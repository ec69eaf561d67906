"""What the checks of the projects share."""

from collections.abc import Callable, Sequence
from inspect import isfunction, signature
from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, Verdict, as_function, call, hinting, tr
from teachflow.notebook.projects.gradient_check import (
    WrongGradient,
    compare_with_slopes,
    input_gradients,
)
from teachflow.notebook.projects.stages import is_blank

Known = tuple[Callable[..., Any], str]  # a wrong gradient rule, and its hint
_ONE_NUMBER = "Python's `max` and `if` take one number. Use `np.maximum`, or a mask like `x > 0`."


def written(*parts: Any) -> None:
    """Say "Your turn" while one of these functions or classes has a `...` in it."""
    if any(is_blank(as_function(part)) for part in parts):
        call(lambda: ...)


def beside(answer: Any, name: str) -> Any:
    """What has this name in the notebook that defined the answer, a function or a class."""
    functions = [answer] if isfunction(answer) else filter(isfunction, vars(answer).values())
    for function in functions:
        if name in function.__globals__:
            return function.__globals__[name]
    raise Mistake(
        tr("This stage uses `{name}`, which is not defined yet. Run the cells above.", name=name)
    )


def needs(answer: Any, stage: int, check: Callable[..., Verdict], *names: str) -> None:
    """A mistake in an earlier stage must not look like one in this stage."""
    if check(*(beside(answer, name) for name in names)).outcome != "Correct":
        raise Mistake(
            tr(
                "This stage uses stage {stage}, which does not pass yet. Finish that stage first, "
                "and then run this cell again.",
                stage=stage,
            )
        )


def close(answer: Any, right: Any) -> bool:
    """Equal up to rounding, and of the very same shape."""
    is_numbers = np.asarray(answer).dtype.kind in "biuf"
    return is_numbers and np.shape(answer) == np.shape(right) and np.allclose(answer, right, 1e-6)


def try_op(op: Any, right: Any, *inputs: Any, hint: str, mistakes: Sequence[Known] = ()) -> None:
    """Try an op on these arrays, against the finished op `right`.

    `mistakes` pairs a function like `backward` with its hint. `hint` is for any other wrong rule.
    """
    name, arrays = type(op).__name__, [np.array(x, float) for x in inputs]
    named = dict(zip(signature(right.forward).parameters, arrays))
    tried = ", ".join(f"{key} = {_brief(x)}" for key, x in named.items())
    out, given = np.asarray(right.forward(*arrays)), [x.copy() for x in arrays]
    with hinting(ValueError, "truth value", _ONE_NUMBER):
        answer = op.forward(*given)
    if not isinstance(answer, np.ndarray | np.number | float):
        raise Mistake(
            tr(
                "`{name}.forward` must return a NumPy array, but it returns {answer!r:.40}.",
                name=name,
                answer=answer,
            )
        )
    if not close(answer, out):
        found = tr(
            "`{name}.forward` gives {answer}, not {right}.",
            name=name,
            answer=_brief(answer),
            right=_brief(out),
        )
        raise Mistake(_for(tried, found))

    g = np.asarray(np.random.default_rng(0).choice([-7.0, -2.5, 2.5, 7.0], out.shape))
    tried = tr("{inputs} and g = {g}", inputs=tried, g=_brief(g))
    try:
        with hinting(ValueError, "truth value", _ONE_NUMBER):
            claimed = input_gradients(op, g, out, arrays)
    except WrongGradient as wrong:
        raise Mistake(str(wrong)) from None
    except (ValueError, IndexError) as error:
        found = tr("`{name}.backward` fails: {error}", name=name, error=error)
        raise Mistake(f"{_for(tried, found)}\n{tr(hint)}") from None
    given += [g.copy(), out.copy()]
    op.backward(*given[-2:], *given[:-2])
    if not all(map(close, given, [*arrays, g, out])):
        raise Mistake(
            tr("`{name}` changes an array that it was given, which other ops use too.", name=name)
        )

    try:
        for number, (key, gradient) in enumerate(zip(named, claimed)):
            compare_with_slopes(right, g, arrays, number, gradient, key)
    except WrongGradient as wrong:
        known = [*mistakes, *_usual_mistakes(right)]
        fits = (h for rule, h in known if all(map(close, claimed, rule(g, out, *arrays))))
        found = str(wrong).replace(type(right).__name__, name)
        raise Mistake(f"{_for(tried, found)} {tr(next(fits, hint))}") from None


def _for(inputs: str, found: str) -> str:
    return tr("For {inputs}, {found}", inputs=inputs, found=found)


def _usual_mistakes(right: Any) -> list[Known]:
    def rule(g: Any, out: Any, *inputs: Any) -> list[Any]:
        return input_gradients(right, g, out, inputs)

    return [
        (lambda g, *rest: rule(np.ones_like(g), *rest), "Multiply by the upstream gradient `g`."),
        (lambda g, *rest: rule(-g, *rest), "The sign is wrong."),
        (lambda *arrays: rule(*arrays)[::-1], "The gradients are right, but in the wrong order."),
    ]


def _brief(array: Any) -> str:
    array = np.asarray(array)
    return (
        str(array.round(4).tolist())
        if array.size <= 8
        else tr("an array of shape {shape}", shape=array.shape)
    )
