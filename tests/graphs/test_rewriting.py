"""Each function here is traced once, and must then agree with plain Python on every input."""

import functools
import linecache
from collections import namedtuple
from contextlib import nullcontext

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.core.tensor import Spec
from teachflow.graphs.nests import leaves, outline
from teachflow.graphs.tracing import trace
from tests.support.refusals import refused

NUMBER = Spec((), np.dtype("float32"))
INPUTS = [-2.5, 0.0, 0.75, 1.5, 3.0, 12.0]
ROWS = np.array([1.0, 2.0, 3.0, 4.0], "float32")
Point = namedtuple("Point", "x y")
FUNCTIONS = []
tally = 0.0


def case(function):
    FUNCTIONS.append(function)
    return function


@case
def if_elif_else(x):
    if x > 2:
        y = x * x
    elif x > 0:
        y = 3 * x
    else:
        y = 1
    return y


@case
def if_without_else(x):
    if x < 0:
        x = -x
    return x


@case
def a_number_is_true_unless_zero(x):
    return x + 1 if x else x - 7


@case
def early_returns(x):
    if x < 0:
        return -x
    y = x * 2
    if y > 4:
        return y * y
    return y + 1


@case
def return_from_a_nested_if(x):
    if x > 0:
        if x > 2:
            return x * 5
        y = x * 3
    else:
        y = -x
    z = y * y
    return z


@case
def returns_structures(x):
    if x > 1:
        return Point(x, 1.0), {"b": None, "a": [x * x]}
    return Point(2.0, x), {"a": [x], "b": None}


@case
def temporaries_may_differ(x):
    if x > 1:
        note, scale = "big", x * x
        y = scale
    else:
        note = [x, x]
        y = note[0]
    return y


@case
def and_or_not(x):
    if (x > 0 and not x > 2) or x < -1:
        return x * 2
    return x * 3


@case
def and_or_give_their_operands(x):
    return (x and x * 2) + (x or 5.0)


@case
def and_does_not_run_its_right_side(x):
    i = ops.cast(x, "int64")
    if i >= 0 and i < 4 and ops.take(ROWS, i) > 1:
        return x * 2
    return x


@case
def chained_comparison(x):
    return x * 2 if 0 < x * 1 <= 2 < 3 else x


@case
def while_with_python_numbers(x):
    count, total = 0, 0.0
    while x > 1:
        x /= 2
        count += 1
        total += x
    return x, count, total


@case
def a_number_grows_into_a_tensor(x):
    total = 0
    while x < 3:
        x += 1
        total = ops.cast(total, "float32") + x * ROWS
    return ops.sum(total * 1.0) if isinstance(total, flow.Tensor) else 0.0


@case
def break_and_continue(x):
    total = x * 0
    while x < 20:
        x += 1
        if x < 2:
            continue
        if total > 30:
            break
        total += x * x
    return total, x


@case
def while_true(x):
    while True:
        x = x * x + 1.5
        if x > 50:
            break
    return x


@case
def while_true_that_returns(x):
    while True:
        x = x * x + 1.5
        if x > 50:
            return x * 2


@case
def return_from_two_loops(x):
    total = x
    for a in flow.Tensor(ROWS):
        for b in flow.Tensor(ROWS):
            total += a * b * x
            if total > 20:
                return total, a, b
        total -= 1
    return total, -1.0, -1.0


@case
def loop_else(x):
    y = 0.0
    for row in flow.Tensor(ROWS):
        if row > x:
            y = row * x
            break
    else:
        return -x
    return y


@case
def python_loop_with_a_tensor_break(x):
    for i in range(5):
        x = x * 1.5 + i
        if x > 6:
            break
    return x, i


@case
def python_loop_with_a_tensor_continue_and_return(x):
    for step in [1.0, 2.0, 3.0]:
        if x < step - 2:
            continue
        x = x * step
        if x > 5:
            return x * 10
    return x


@case
def python_control_flow_stays_python(x):
    names, items = [], iter("abcdef")
    for name in items:
        if name == "b":
            continue
        if name == "d":
            break
        names.append(name)
    while names:
        x = x * len(names.pop() + next(items))
    return x


@case
def a_value_first_made_in_the_loop(x):
    loss = None
    for row in flow.Tensor(ROWS):
        loss, last = row * x, row
    return loss + last


@case
def a_name_used_again_in_a_loop(x):
    scratch = x * ROWS
    x = ops.sum(scratch)
    while x > 4:
        scratch = x / 2
        x = scratch
    return x


@case
def an_array_updated_in_place(x):
    weights = ROWS.copy()
    if x > 1:
        weights += 1
    return ops.sum(x * weights)


@case
def swapping(x):
    a, b = x, x * 2
    while a + b < 9:
        a, b = b, a + 1
    return a, b


@case
def walrus(x):
    while (y := x * 2) < 9:
        x = x + 1
    return x + y


@case
def attributes_and_items(x):
    model, features, pair = Scaled(2.0), {"x": x, "name": "n"}, [x, x]
    if x > 1:
        model.factor = x
        features["x"] = x * x
        features["new"] = x
    else:
        features["new"] = -x
    while pair[-1] < 4:
        pair[-1] += 1
    return model.factor * features["x"] + features["new"] + pair[1]


@case
def a_global(x):
    global tally
    tally = 1.0
    if x > 1:
        tally += x
    return tally * x


@case
def closures(x):
    total: float = 0.0

    def add(y):
        nonlocal total
        if y > 1:
            total += y

    list(map(add, [x, x * 2]))
    return total * x


@case
def jumps_inside_with_and_try(x):
    try:
        with nullcontext():
            if x > 1:
                return x * 2
    except KeyError as error:
        raise ValueError from error
    else:
        x = x - 5
    finally:
        x = x * 3
    return x


@case
def match_statement(x):
    match ("scale", 3):
        case ("scale", factor) if factor > 2:
            if x > 1:
                return x * factor
    return x


@case
def comprehensions(x):
    parts = [x * k if x > k else x for k in range(3) if k != 1]
    return sum(part for part in parts)


def magnitude(x, *, factor=2.0):
    if x < 0:
        return -x * factor
    return x


def doubling(function):
    @functools.wraps(function)
    def wrapper(x):
        return function(x) * 2 if x > 1 else function(x)

    return wrapper


def repeated(x, n):
    if n == 0:
        return x
    return repeated(x / 2 if x > 1 else x, n - 1)


class Scaled:
    def __init__(self, factor):
        self.factor, self.__offset = factor, 1.0

    def __call__(self, x):
        if x > 1:
            return x * self.factor + self.__offset
        return x

    @staticmethod
    def floored(x):
        return x if x > 0 else 0.0


class Shifted(Scaled):
    def __call__(self, x):
        if x > 0:
            x = super().__call__(x) + Shifted.floored(x - 1)
        return x


@case
def calls(x):
    return magnitude(x) + functools.partial(magnitude, factor=5.0)(x) + repeated(x, 3)


case(doubling(magnitude))
case(Shifted(3.0))
case(Scaled(3.0).__call__)
FUNCTIONS += [lambda x: x if x > 1 else -x, lambda x: x * x if x > 1 else x * 4]
case((lambda k: lambda x: k * x if x > 1 else x)(3.0))


def numbers(result):
    return [float(leaf) for leaf in leaves(result)]


def slope(function, x):
    return float(flow.grad(lambda x: x * 0 + leaves(function(x))[0])(x))


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda f: getattr(f, "__name__", "object"))
def test_a_trace_agrees_with_python(function):
    traced = trace(function, [NUMBER])
    nested = trace(lambda x: traced.call([x]), [NUMBER])
    gradient = trace(flow.grad(lambda x: x * 0 + leaves(traced.call([x]))[0]), [NUMBER])
    for x in map(flow.Tensor, INPUTS):
        expected = function(x)
        for result in (traced.call([x]), traced.call([x], for_gradients=True), nested.call([x])):
            assert outline(result) == outline(expected)
            assert numbers(result) == pytest.approx(numbers(expected))
        replayed = slope(lambda x: traced.call([x], for_gradients=True), x)
        slopes = [replayed, gradient.call([x]), gradient.call([x], for_gradients=True)]
        assert numbers(slopes) == pytest.approx([slope(function, x)] * 3, rel=1e-5)


def test_an_early_return_is_one_branch_and_a_loop_is_one_node():
    assert [n.op.name for n in trace(magnitude, [NUMBER]).nodes] == ["less", "cond"]
    assert [n.op.name for n in trace(while_with_python_numbers, [NUMBER]).nodes] == [
        "greater",
        "while",
    ]


def test_a_loop_over_rows_of_unknown_number():
    def total(rows):
        result = 0.0
        for a, b in rows:
            result += a * b
        return result

    traced = trace(total, [Spec((None, 2), ROWS.dtype)])
    assert [traced.run([ROWS.reshape(2, 2)[:n]]) for n in range(3)] == [[0], [2], [14]]


def test_a_replayed_loop_has_second_derivatives():
    def cube(x):
        y = x
        for _ in flow.Tensor([0, 0]):
            y = y * x
        return y

    first = trace(flow.grad(lambda x: trace(cube, [NUMBER]).call([x])), [NUMBER])
    assert float(flow.grad(lambda x: first.call([x], for_gradients=True))(2.0)) == 12


def test_variables_change_only_on_the_way_that_is_taken():
    w = flow.Parameter(0.0)

    def count_down(x):
        while x > 0:
            x -= 1
            if x > 1:
                w.assign(w + x)
        return w

    traced = trace(count_down, [NUMBER])
    assert float(w) == 0
    assert float(traced.call([flow.Tensor(4.0)])) == 5
    assert float(traced.call([flow.Tensor(3.0)], for_gradients=True)) == float(w) == 7


def test_nodes_keep_the_users_lines():
    traced = trace(if_elif_else, [NUMBER])
    [*_, cond] = traced.nodes
    assert cond.operator.source.text == "if x > 2:"
    assert cond.attrs["yes"].nodes[0].operator.source.text == "y = x * x"


def test_a_function_without_source_is_traced_as_it_is():
    assert trace(eval("lambda x: x * 2"), [NUMBER]).run([np.float32(3)]) == [6]
    with pytest.raises(flow.TeachflowError):
        trace(eval("lambda x: x if x > 0 else -x"), [NUMBER])


def only_one_branch(x):
    if x > 0:
        y = x
    return y  # refused


def branches_of_two_dtypes(x):
    y = x
    if x > 0:
        y = ops.cast(x, "int64")
    return y  # refused


def returns_nothing_one_way(x):
    if x > 0:  # refused
        return x


def many_conditions(x):
    if x * ROWS > 0:  # refused
        x = -x
    return x


def grows(x):
    rows = x * ROWS
    while ops.sum(rows) < 9:  # refused
        rows = ops.concat([rows, rows])
    return rows


def starts_as_none(x):
    previous = None
    while x < 9:
        x = x + 1 if previous is None else x + previous  # refused
        previous = x
    return x


def sets_an_element(x):
    seen = np.zeros(2)
    if x > 0:  # refused
        seen[0] = 1
    return x


def endless(x):
    for step in iter(lambda: 1.0, None):  # refused
        x += step
        if x > 5:
            break
    return x


def extends(x):
    found = [x]
    while x < 3:  # refused
        x += 1
        found += [x]
    return found


def recurses(x):
    if x > 1:  # refused
        return recurses(x / 2)
    return x


def asserts(x):
    assert x > 0  # refused


def filters(x):
    return [x for k in range(3) if x > k]  # refused


def appends(x):
    found = []
    while x < 3:
        x += 1
        found.append(x)
    return found[0] * 2  # refused


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (only_one_branch, "'y' gets a value in only one branch"),
        (branches_of_two_dtypes, "int64[] in one branch and float32[] in the other"),
        (returns_nothing_one_way, "returns is float32[] in one branch and None"),
        (many_conditions, "shape [4]"),
        (grows, "float32[4] when an iteration starts, and float32[8]"),
        (starts_as_none, "'previous' is None before a loop"),
        (sets_an_element, "seen[0]"),
        (endless, "how many iterations"),
        (extends, "[float32[], float32[]] when it ends"),
        (recurses, "calls itself"),
        (asserts, "has a value only"),
        (filters, "has a value only"),
        (appends, "inside a loop"),
    ],
)
def test_refusals_name_the_line(function, words):
    with refused(words) as caught:
        trace(function, [NUMBER])
    assert linecache.getline(*caught.value.source).endswith("# refused\n")
    assert caught.value.source.text


def test_a_value_from_a_loop_that_took_no_turn_is_refused():
    def last(x):
        while x < 3:
            x = y = x + 1
        return y

    traced = trace(last, [NUMBER])
    assert traced.run([np.float32(0.5)]) == [3.5]
    with refused("ran no iteration", "'y'"):
        traced.run([np.float32(5)])
