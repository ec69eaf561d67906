import numpy as np
import pytest

from teachflow import Tensor
from teachflow.notebook.exercises import Verdict, call, exercise, expect


@exercise
def area(answer):
    expect(answer, 12, (7, "That is the sum."), otherwise="Multiply.")
    return "Three rows of four."


@exercise
def area_function(function):
    expect(call(function, 3, 4), 12, otherwise="Multiply.")
    return "Three rows of four."


@pytest.mark.parametrize("answer", [12, 12.00001, [12], np.array([[12]], "float32")])
def test_the_right_number_passes_in_any_wrapping(answer):
    assert repr(area(answer)) == "Correct. Three rows of four."


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (7, "That is the sum."),
        (12.01, "Multiply."),
        ([12, 12], "Multiply."),
        ([], "Multiply."),
        (float("nan"), "Multiply."),
        ("12", "This check needs numbers, but got '12'."),
        (None, "This check needs numbers, but got None."),
    ],
)
def test_a_wrong_answer_gets_the_hint_that_fits(answer, hint):
    assert area(answer) == Verdict("Not yet", hint)


def test_dots_mean_unanswered():
    verdicts = [area(...), area_function(lambda a, b: ...), area_function(lambda a, b: (a, ...))]
    assert [verdict.outcome for verdict in verdicts] == ["Your turn"] * 3


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda a, b: None, "End it with `return`"),
        (12, "the function itself"),
        (lambda a, b: a / 0, "raised ZeroDivisionError"),
        (lambda a: a, "raised TypeError"),
    ],
)
def test_a_broken_function_gets_a_hint_and_no_traceback(function, hint):
    verdict = area_function(function)
    assert verdict.outcome == "Not yet"
    assert hint in verdict.message


def test_an_interrupt_gets_through():
    def interrupted(a, b):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        area_function(interrupted)


def test_html_escapes_the_message_and_marks_code():
    html = Verdict("Not yet", "<script> is not `a < b`")._repr_html_()
    assert "&lt;script&gt; is not <code>a &lt; b</code>" in html


def test_a_numpy_method_on_a_tensor_is_pointed_to_its_op():
    check = exercise(lambda name: getattr(Tensor([1.0]), name))
    assert check("tanh").message == (
        "A tensor has no `.tanh()`. Write `from teachflow import ops`, and then `ops.tanh(x, ...)`."
    )
    assert "AttributeError" in check("nothing").message
