"""Wrong answers, worked out as a student would get them wrong, and the hint that each earns."""

import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.dialects.paddle import fluid
from teachflow.files.bundled import LESSONS, PACKAGE
from teachflow.languages import catalogs
from teachflow.notebook.checks import first_program, fitting_a_line, loop_in_a_graph, real_data
from teachflow_widgets import translation
from tests.lessons.test_notebooks import NUMBERED, exercises, read

layers = fluid.layers
MORNING, EVENING = np.array([[4, 9], [6, 7]]), np.array([[2, 0], [5, 1]])
XS = np.arange(1, 5)
ERRORS = XS - 2 * XS  # of the guess w = 1, b = 0
OTHER_ERRORS = 3 * XS - 1 - 2 * XS
EARLIER = flow.Program()


def constant(value):
    return layers.fill_constant([1], "int64", value)


def summing(cond=lambda i, n: i <= n, body=lambda i, total: (i + 1, total + i), pick=1):
    return lambda n: layers.while_loop(lambda i, _: cond(i, n), body, [constant(1), constant(0)])[
        pick
    ]


def with_a_python_loop(n):
    i = total = constant(0)
    while i < n:
        i, total = i + 1, total + i
        break  # so that the test ends, even if the check lets this through
    return total


def next_number(n):
    return layers.cond(n % 2 == 0, lambda: n // 2, lambda: n * 3 + 1)


def moving(cond=lambda n, _: n > 1, rule=next_number, start=0, pick=1):
    def build(n):
        return layers.while_loop(cond, lambda n, k: (rule(n), k + 1), [n, constant(start)])[pick]

    return build


def run(program, feed, *fetches):
    return flow.Executor().run(program, feed, fetches)


WRONG = {
    first_program.messages: [
        (0, "every operator"),
        (2, "How often does each one run"),
        (3, "does the first loop add"),
        (2 + 3, "prints nothing"),
        (41, "Count the Print operators"),
    ],
    first_program.shape: [
        (14, "a list of sizes"),
        ([7, 2], "three axes"),
        ([1, 7, 2], "Write `None`"),
        ([None, None, 2], "Only one size"),
        ([None, 5, 2], "7 days"),
        ([7, 2, None], "in order"),
    ],
    first_program.feed: [
        ([MORNING, EVENING], "is a dict"),
        ({object(): MORNING}, "as strings"),
        ({"morning": MORNING}, "no `'evening'`"),
        ({"morning": MORNING.tolist(), "evening": EVENING}, "np.array"),
        ({"morning": MORNING, "evening": EVENING * 1.0}, "float64"),
        ({"morning": MORNING.ravel(), "evening": EVENING}, "not (4,)"),
        ({"morning": MORNING.T, "evening": EVENING.T}, "each day a row"),
        ({"morning": EVENING, "evening": MORNING}, "changed places"),
        ({"morning": MORNING[:, ::-1], "evening": EVENING}, "Tea is the first"),
        ({"morning": MORNING, "evening": EVENING + 1}, "`evening` are right"),
    ],
    first_program.change: [
        (lambda paid, cups: cups * 3 - paid, "sign"),
        (lambda paid, cups: paid - cups, "1 coin a cup"),
        (lambda paid, cups: cups * 3, "That is the price"),
        (lambda paid, cups: (paid - cups) * 3, "Only the cups"),
        (lambda paid, cups: paid + cups, "You give [24, 11]"),
        (lambda paid, cups: 8, "Return a Variable"),
    ],
    loop_in_a_graph.counts: [
        ((5, 6), "16 < 16"),
        ((3, 4), "still less"),
        ((1, 2), "calls the body once"),
        ((4, 4), "the loop starts"),
        ((4, 2), "inside the loop"),
    ],
    loop_in_a_graph.add_up_to: [
        (summing(cond=lambda i, n: i < n), "one short"),
        (summing(cond=lambda i, n: i <= n + 1), "one too far"),
        (summing(body=lambda i, total: (i + 1, total + i + 1)), "before you increase"),
        (summing(lambda i, n: i < n, lambda i, total: (i + 1, total + i + 1)), "1 is missing"),
        (summing(body=lambda i, total: (i + 1, total + 1)), "counts the iterations"),
        (summing(body=lambda i, total: (i + 1, total)), "stays 0"),
        (summing(body=lambda i, total: (i, total + i)), "still going after 1,000 iterations"),
        (summing(body=lambda i, total: [i + 1]), "2 values"),
        (summing(body=lambda i: [i + 1]), "its body takes (i)"),
        (with_a_python_loop, "Python's `while`"),
        (summing(pick=0), "the counter"),
        (summing(pick=slice(None)), "a list"),
    ],
    loop_in_a_graph.moves_to_one: [
        (moving(pick=0), "always 1"),
        (moving(start=1), "one too many"),
        (moving(rule=lambda n: n // 2), "always halves"),
        (moving(cond=lambda n, _: n < 1), "stays 0"),
        (moving(cond=lambda n, _: n >= 1), "still going"),
    ],
    fitting_a_line.loss: [
        (np.sum(OTHER_ERRORS**2), "the sum"),
        (np.mean(OTHER_ERRORS), "Square each one"),
        (np.mean(OTHER_ERRORS) ** 2, "squared the mean"),
        (np.mean((OTHER_ERRORS + 1) ** 2), "b = 0"),
        (np.mean((OTHER_ERRORS + 2) ** 2), "b = +1"),
    ],
    fitting_a_line.gradient_of_b: [
        (np.mean(-2 * ERRORS), "sign"),
        (np.mean(ERRORS), "factor of 2"),
        (np.sum(2 * ERRORS), "a sum"),
        (np.mean(2 * ERRORS * XS), "gradient for w"),
    ],
    fitting_a_line.one_step: [
        ((0.85, -0.05), "`w` went the wrong way"),
        ((1.15, -0.05), "`b` went the wrong way"),
        ((16, 5), "by the learning rate"),
        ((0.15, 0.05), "where it started"),
        ((2.5, 0.5), "not 0.1"),
    ],
    fitting_a_line.learning_rate: [
        (0.01, "Raise the rate"),
        (0.045, "still 0.00103. Raise the rate"),
        (0.119, "too long"),
        (0.12, "grows from 7.5 to 1"),
        (1, "e+240"),
        (10, "until it overflows"),
        (-0.1, "greater than 0"),
        ("0.1", "one number"),
    ],
    real_data.mean_absolute_error: [
        (lambda p, t: ops.abs(p - t), "for each patient"),
        (lambda p, t: ops.sum(ops.abs(p - t)), "the sum"),
        (lambda p, t: ops.mean((p - t) ** 2), "squared"),
        (lambda p, t: ops.mean(p - t), "cancelled"),
        (lambda p, t: ops.abs(ops.mean(p - t)), "cancelled"),
        (lambda p, t: np.abs(p.numpy() - t.numpy()).mean(), "not NumPy"),
        (lambda p, t: ops.mean(np.abs(p.numpy() - t.numpy())), "could not train"),
        (lambda p, t: flow.Tensor(abs(p - t).mean().item()), "could not train"),
        (lambda p, t: (p - t).abs().mean(), "from teachflow import ops"),
        (lambda p, t: abs(p - t).sum() / 3, "any number of patients"),
    ],
    real_data.downhill: [
        (lambda f, w, rate: w + rate * flow.grad(f)(w), "raises `f`"),
        (lambda f, w, rate: w - flow.grad(f)(w), "whole gradient"),
        (lambda f, w, rate: flow.grad(f)(w), "That is the gradient"),
        (lambda f, w, rate: -rate * flow.grad(f)(w), "size of the step"),
        (lambda f, w, rate: rate * flow.grad(f)(w), "Subtract it"),
        (lambda f, w, rate: w - rate * f(w), "value of `f`"),
        (lambda f, w, rate: w - rate * flow.grad(f), "Call it with `w`"),
        (lambda f, w, rate: w - flow.grad(f) * rate, "Call it with `w`"),
        (lambda f, w, rate: flow.grad(f), "Call it with `w`"),
        (lambda f, w, rate: w - rate * flow.grad(f, w), "takes only `f`"),
        (lambda f, w, rate: w - rate * flow.gradients(f(w), [w])[0], "needs a Parameter"),
        (lambda f, w, rate: w - rate * 2 * (w - 5), "any `f`"),
        (lambda f, w, rate: w - 0.25 * flow.grad(f)(w), "any `rate`"),
        (lambda f, w, rate: w - rate * flow.grad(f(w)), "the function `f` itself"),
        (lambda f, w, rate: w - rate * flow.grad(f(w))(w), "the function `f` itself"),
        (lambda f, w, rate: flow.grad(f(w)), "the function `f` itself"),
    ],
    real_data.evaluate: [
        (lambda program, loss, feed: run(program, feed, loss), "weights changed"),
        (lambda program, loss, feed: run(program.clone(), feed, loss), "weights changed"),
        (lambda program, loss, feed: run(program.clone(for_test=True), feed), "fetch_list"),
        (lambda program, loss, feed: program.clone(for_test=True), "no value yet"),
        (lambda program, loss, feed: loss, "no value yet"),
        (lambda program, loss, feed: flow.Executor().run(program, use_prune=True), "test copy"),
        (lambda program, loss, feed: run(EARLIER, feed, loss), "`EARLIER` is the diabetes model"),
    ],
}
# Any file here may have such a table. A tuple holds the answers for a check that takes several.
FILES = [path.stem for path in sorted(Path(__file__).parent.glob("test_*.py"))]
TABLES = [getattr(import_module(f"tests.lessons.{name}"), "WRONG", {}) for name in FILES]
CASES = [
    pytest.param(check, answer, hint, id=f"{check.__name__}: {hint}")
    for table in TABLES
    for check, mistakes in table.items()
    for answer, hint in mistakes
]


@pytest.fixture(autouse=True)
def import_hook():
    flow.enable()


@pytest.mark.parametrize(("check", "answer", "hint"), CASES)
def test_a_mistake_gets_its_own_hint(check, answer, hint):
    verdict = check(*answer) if isinstance(answer, tuple) else check(answer)
    assert verdict.outcome == "Not yet"
    assert hint in verdict.message


@pytest.fixture(scope="module")
def chinese():
    return catalogs.compiled(catalogs.merged("zh", [LESSONS, PACKAGE]))


@pytest.mark.parametrize(("check", "answer", "hint"), CASES)
def test_it_is_a_mistake_in_chinese_too_and_no_english_is_left(check, answer, hint, chinese):
    with translation.installed("zh", chinese):
        verdict = check(*answer) if isinstance(answer, tuple) else check(answer)
    assert verdict.outcome == "Not yet"
    ours = re.sub(
        r"(?s)`.*?`|(抛出了|报错了|运行出错).*", "", verdict.message
    )  # errors are English
    assert re.search("[\u4e00-\u9fff]", ours) and not re.search(r"\b[A-Z][a-z]* [a-z]+ [a-z]", ours)


@pytest.mark.parametrize("name", NUMBERED)
def test_every_exercise_has_wrong_answers(name):
    checks = import_module(f"teachflow.notebook.checks.{name[3:].removesuffix('.ipynb')}")
    covered = {check for table in TABLES for check in table}
    assert [e for e in exercises(read(name)) if getattr(checks, e) not in covered] == []


@pytest.mark.parametrize("rate", [0.046, 0.117])
def test_the_learning_rates_that_the_check_quotes_pass_it(rate):
    verdict = fitting_a_line.learning_rate(rate)
    assert verdict.outcome == "Correct"
    assert str(rate) in verdict.message


def test_a_check_leaves_the_students_program_alone():
    flow.reset()
    assert first_program.change(lambda paid, cups: paid - cups * 3).outcome == "Correct"
    assert list(fluid.default_main_program().global_block().ops) == []
    assert (constant(1) * 3).name == "tmp_0"
    flow.reset()
