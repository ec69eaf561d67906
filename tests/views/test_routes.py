"""Layers, loops and weights as the stepper finds them, and its names for eager tensors."""

import numpy as np
import pytest

import teachflow as flow
from teachflow.core.grouping import within
from teachflow.dialects import mindspore
from teachflow.dialects import tensorflow as tf


def data_of(recording):
    return flow.show(recording).drawing.data


def spans_of(recording):
    return {(span["label"], span["first"], span["last"]) for span in data_of(recording)["spans"]}


def test_a_layer_spans_the_layers_inside_it():
    x = flow.Tensor([1.0])
    with flow.record() as recording:
        for layer in ("net.a", "net.a", "net.b", "net.b", "network"):
            with within(layer=layer):
                x = x + 1
    assert spans_of(recording) == {
        ("layer net", 0, 3),
        ("layer net.a", 0, 1),
        ("layer net.b", 2, 3),
    }


def test_a_loop_spans_its_turns_and_ends_with_its_own_step():
    with flow.Program() as program:
        flow.while_loop(lambda i: i < 2, lambda i: [i + 1], [0])
    with flow.record() as recording:
        flow.Executor().run(program)
    events = recording.events
    first, second = ([i for i, e in enumerate(events) if e.turns == (turn,)] for turn in (1, 2))
    assert spans_of(recording) == {
        ("iteration 1", first[0], first[-1]),
        ("iteration 2", second[0], second[-1]),
        ("the while", first[0], [event.op for event in events].index("while")),
    }


def test_a_weight_has_a_trail_through_each_run(fit):
    with flow.record() as recording:
        fit.train(2)
    [weight] = data_of(recording)["weights"]
    assert [[(stop["step"], *stop["numbers"]) for stop in trail] for trail in weight["trails"]] == [
        [(0, "0"), (8, "-30"), (9, "0.3 (+0.3)")],
        [(10, "0.3"), (18, "-25.5"), (19, "0.555 (+0.255)")],
    ]
    assert spans_of(recording) == {("run 1", 0, 9), ("run 2", 10, 19)}


def test_of_a_large_weight_the_cells_with_the_largest_gradients_are_followed():
    w, slopes = flow.Parameter(np.ones((4, 5), "float32")), np.float32(range(20)).reshape(4, 5)
    with flow.record() as recording:
        flow.optimizers.SGD(1.0).minimize(flow.ops.sum(w * -slopes))
    [weight] = data_of(recording)["weights"]
    [(_, gradient, update)] = weight["trails"]
    assert weight["cells"][:2] == ["[3, 4]", "[3, 3]"] and "8 of 20" in weight["remark"]
    assert (gradient["numbers"][0], update["numbers"][0]) == ("-19", "20 (+19)")


def test_an_update_written_by_hand_is_followed():
    w = tf.Variable(3.0)
    with flow.record() as recording:
        with tf.GradientTape() as tape:
            loss = w * w
        w.assign_sub(0.25 * tape.gradient(loss, w))
    [trail] = data_of(recording)["weights"][0]["trails"]
    assert [stop["numbers"] for stop in trail] == [["3"], ["6"], ["1.5 (-1.5)"]]


@pytest.mark.parametrize("run", [lambda step: step(), lambda step: flow.jit(step)()])
def test_parameters_that_share_a_name_are_each_followed(run):
    a, b = flow.Parameter(2.0, name="w"), flow.Parameter(4.0, name="w")
    sgd = flow.optimizers.SGD(0.5, weight_decay=1.0)
    with flow.record() as recording:
        run(lambda: sgd.minimize(a * b))
    weights = data_of(recording)["weights"]
    assert {w["name"]: [stop["numbers"][0] for stop in w["trails"][0]] for w in weights} == {
        "w (1 of 2)": ["2", "4", "-1 (-3)"],
        "w (2 of 2)": ["4", "2", "1 (-3)"],
    }


@pytest.mark.parametrize("tensor", [flow.Tensor, tf.constant, mindspore.Tensor])
def test_an_eager_tensor_goes_by_its_variable(tensor):
    rain = tensor([1.0, 2.0])
    with flow.record() as recording:
        rain + tensor([3.0, 4.0])
        rain = tensor([5.0, 6.0])
        rain * 2
    names = [[x.name for x in event.inputs] for event in recording.events]
    assert names == [["rain", "tensor_0"], ["rain₂"]]


def test_looking_for_a_name_runs_none_of_the_users_code():
    class Touchy:
        def __getattr__(self, name):
            pytest.fail(f"{name} was looked up")

    touchy = Touchy()
    with flow.record() as recording:
        _ = touchy, flow.Tensor([1.0]) + 1
    assert recording.events[0].inputs[0].name == "tensor_0"


def test_values_inside_an_operator_use_up_no_numbers():
    x = tf.constant([1.0, 2.0])
    with flow.record() as recording:
        tf.unstack(tf.stack([tf.stack([x, x])] * 2))
    names = [y.name for event in recording.events for y in event.outputs]
    assert names == ["stack_0", "stack_1", "unstack_0", "unstack_1"]
