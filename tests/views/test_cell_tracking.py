"""The tags of the shape pictures, held against what the ops did to the numbers."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid


def counting(*shape, start=1):
    return flow.Tensor(np.arange(start, start + np.prod(shape), dtype="float32").reshape(shape))


@pytest.fixture
def pictures(stepper_data):
    """The inputs and outputs of each step that has tags, by the name of its op."""

    def run(function):
        with flow.record() as recording:
            function()
        data = stepper_data(flow.show(recording).drawing.page())
        return {
            step["name"]: [
                [data["tables"][n] for n in step[side]] for side in ("inputs", "outputs")
            ]
            for step in data["steps"]
            if step["legend"]
        }

    return run


def pairs(tables):
    return [
        (tag, float(number))
        for table in tables
        for tag, number in zip(table.get("tags", ()), table.get("numbers", ()))
    ]


MOVES = {
    "transpose": lambda: ops.transpose(counting(2, 3, 4), [2, 0, 1]),
    "reshape": lambda: ops.reshape(counting(2, 6), [3, -1]),
    "squeeze": lambda: ops.squeeze(counting(2, 1, 3), 1),
    "expand_dims": lambda: ops.expand_dims(counting(30), 1),
    "split": lambda: ops.split(counting(2, 5), [2, 3], axis=1),
    "concat": lambda: ops.concat([counting(2, 2), counting(2, 1, start=9)], axis=1),
    "index": lambda: counting(3, 4)[::-1, 1:3],
    "take": lambda: ops.take(counting(3, 2), [2, 0, 2]),
}


@pytest.mark.parametrize("name", MOVES)
def test_a_number_keeps_its_tag_when_it_moves(name, pictures):
    inputs, outputs = pictures(MOVES[name])[name]
    assert len(dict(pairs(inputs))) == len(pairs(inputs)) > 1
    assert pairs(outputs)
    assert set(pairs(outputs)) <= set(pairs(inputs))


def test_tags_last_through_a_run_of_moves(pictures):
    found = pictures(lambda: ops.reshape(counting(2, 3).T, [6]))
    assert found["reshape"][1][0]["tags"] == ["a1", "b1", "a2", "b2", "a3", "b3"]


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2)])
@pytest.mark.parametrize("name", ["sum", "mean", "max", "min"])
def test_the_cells_with_a_tag_reduce_to_the_result_with_it(name, axis, keepdims, pictures):
    inputs, outputs = pictures(lambda: getattr(ops, name)(counting(2, 3, 4), axis, keepdims))[name]
    for tag, result in pairs(outputs):
        assert getattr(np, name)([x for t, x in pairs(inputs) if t == tag]) == result


def test_a_broadcast_result_has_the_tags_of_what_made_it(pictures):
    inputs, outputs = pictures(lambda: counting(3, 1) * counting(2, start=10))["multiply"]
    number = dict(pairs(inputs))
    assert [table["copies"] for table in inputs] == [[1, 3, 5], [2, 3, 4, 5]]
    assert len(pairs(outputs)) == 6
    for tags, result in pairs(outputs):
        assert np.prod([number[tag] for tag in tags.split()]) == result


def test_the_gradient_of_a_broadcast_is_a_reduction(pictures):
    found = pictures(lambda: flow.grad(lambda b: ops.sum((counting(2, 3) + b) ** 2))(counting(3)))
    [arriving], [gradient] = found["add_grad"]
    assert (arriving["tags"], gradient["tags"]) == (list("abcabc"), list("abc"))


def test_a_dialects_operator_is_followed_through_its_core_ops(pictures):
    x, y = fluid.data("x", [None, 3]), fluid.data("y", [None])
    fluid.layers.elementwise_add(x, y, axis=0)
    feed = {"x": counting(2, 3).numpy(), "y": counting(2).numpy()}
    found = pictures(lambda: fluid.Executor(fluid.CPUPlace()).run(feed=feed))
    inputs, [output] = found["elementwise_add"]
    assert {table["name"]: "".join(table["tags"]) for table in inputs} == {"x": "", "y": "ab"}
    assert output["tags"] == list("aaabbb")


def test_tensorflows_composed_operators(pictures):
    found = pictures(lambda: tf.reduce_any(tf.stack([[1, 2, 3], [4, 5, 6]], axis=1) > 5, axis=1))
    assert found["stack"][1][0]["tags"] == ["a1", "b1", "a2", "b2", "a3", "b3"]
    assert [side[0]["tags"] for side in found["reduce_any"]] == [list("aabbcc"), list("abc")]


@pytest.mark.parametrize(
    "function",
    [
        lambda: counting(5, 13).T,
        lambda: counting(9, 1) + counting(9),
        lambda: counting(2, 2) + counting(2, 2) * 2,
        lambda: ops.sum(counting(2, 2)),
        lambda: counting(2, 2)[:0],
    ],
)
def test_no_tags_where_they_would_not_fit_or_say_nothing(function, pictures):
    assert pictures(function) == {}
