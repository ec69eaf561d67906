"""Values go by the variables that they are assigned to."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops
from teachflow.core.errors import ShapeError
from teachflow.dialects import mindspore
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.dialects.paddle import v2 as paddle
from teachflow.views.graph import Graph

ONES = np.ones((2, 2), "float32")


def results(recording, phase="forward"):
    return [y.name for e in recording.events if e.phase == phase for y in e.outputs]


def drawn(program):
    return [y.name for op in Graph(program.nodes, program).ops for y in op.outputs]


def in_a_program(function, x):
    with flow.Program() as program:
        function(flow.input("x", x.shape))
    flow.Executor().run(program, {"x": x.numpy()})


@pytest.fixture(params=["eager", "program", "jit"])
def names(request):
    """The names of a function's results, in each way to run it."""
    run = {"eager": lambda f, x: f(x), "program": in_a_program, "jit": lambda f, x: flow.jit(f)(x)}

    def of(function):
        x = flow.Tensor(ONES)
        with flow.record() as recording:
            run[request.param](function, x)
        return results(recording)

    return of


def test_only_the_value_that_is_assigned_gets_the_name(names):
    def f(x):
        hidden = ops.relu(x @ x)
        loss = ops.mean(
            hidden - 1,
        )
        return loss

    assert names(f) == ["matmul_0", "hidden", "subtract_0", "loss"]


def test_tuples_are_assigned_in_order(names):
    def f(x):
        low, high = x - 1, x + 1
        top, bottom = ops.split(low * high, 2)
        return top / bottom

    assert names(f) == ["low", "high", "multiply_0", "top", "bottom", "divide_0"]


def test_a_variable_that_is_assigned_again_is_numbered(names):
    def f(x):
        for _ in (1, 2):
            x = ops.tanh(x * 2)
        return x

    assert names(f) == ["multiply_0", "x₂", "multiply_1", "x₃"]


def test_the_callers_variable_wins_over_a_helpers(names):
    def dense(x):
        out = x @ x
        return out

    def double(x):
        x = x * 2
        return x

    def f(x):
        hidden = dense(x)
        scores = dense(double(-hidden))
        return scores

    assert names(f) == ["hidden", "negative_0", "x₂", "scores"]


def test_a_variable_that_holds_something_else_names_nothing(names):
    def f(x):
        best = None
        rows = (x * 2).shape[0]
        pair = [x + rows, None]
        loss = ops.sum(pair[0])
        best = loss
        return best

    assert names(f) == ["multiply_0", "add_0", "loss"]


def test_a_name_that_was_given_wins(names):
    def f(x):
        early, late = x * 2, x * 3
        early.name = "first"
        total = early + late
        late.name = "second"
        return total

    assert names(f) == ["first", "second", "total"]


def test_a_forward_method(names):
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.second = nn.Linear(2, 2), nn.Linear(2, 2)

        def forward(self, x):
            hidden = self.first(x)
            logits = self.second(hidden)
            return logits

    assert names(Net()) == ["hidden", "logits"]


def test_parameters_and_gradients_follow():
    def times(x, w):
        return x * w

    slope, other = flow.Parameter(2.0), flow.Parameter(1.0, name="given")
    with flow.record() as recording:
        loss = times(other, slope)
        flow.optimizers.Adam(0.1).minimize(loss)
    assert recording.events[0].formula == "loss = given · slope"
    assert results(recording, "backward") == ["loss@GRAD", "given@GRAD", "slope@GRAD"]
    data = flow.show(recording).drawing.data
    assert [weight["name"] for weight in data["weights"]] == ["given", "slope"]
    assert {"slope after", "moment1 after"} <= {table["name"] for table in data["tables"]}
    assert slope.name == "parameter_0"


def test_each_training_step_starts_afresh():
    w, sgd = flow.Parameter(2.0), flow.optimizers.SGD(0.1)
    with flow.record() as recording:
        for _ in range(2):
            loss = w * w
            sgd.minimize(loss)
    assert results(recording) == ["loss", "loss"]


def test_a_trace_that_is_replayed_keeps_its_names():
    w = flow.Parameter(2.0)

    @flow.jit
    def scaled(x):
        product = x * w
        return product + 1

    with flow.record() as recording:
        out = scaled(scaled(flow.Tensor(1.0)))
    assert results(recording) == ["product", "add_0", "product₂", "out"]
    assert out.item() == 7


def test_fetches_and_files_keep_the_made_up_names(tmp_path):
    with flow.Program() as program:
        loss = ops.mean(flow.input("x", [2]))
    flow.save(program, tmp_path / "mean.flow")
    assert (loss.name, drawn(program)) == ("mean_0", ["loss"])
    for each in (program, flow.load(tmp_path / "mean.flow")):
        assert flow.Executor().run(each, {"x": [1, 3]}, ["mean_0"]) == [2]


def test_a_tensor_that_was_pickled_before_keeps_its_name():
    tensor = flow.Tensor(1.0)
    vars(tensor)["name"] = "old"
    del vars(tensor)["_name"]
    assert pickle.loads(pickle.dumps(tensor)).name == "old"


def test_errors_name_their_operands():
    x = flow.Tensor(np.ones((2, 3), "float32"))
    hidden = x * 2
    with pytest.raises(ShapeError, match=r"Given: hidden float32\[2, 3\], x float32"):
        hidden @ x
    with flow.Program() as program:
        doubled = flow.input("a", [None]) * 2
        doubled + flow.input("b", [None])
    with pytest.raises(ShapeError, match=r"Given: doubled float32\[2\], b float32"):
        flow.Executor().run(program, {"a": [1, 2], "b": [1, 2, 3]})


@pytest.mark.parametrize("block", [flow.record, flow.Program])
def test_no_variable_is_kept_alive(block):
    class Large:
        pass

    def build(large):
        y = flow.Tensor(1.0) * 2
        return weakref.ref(large), y

    with block():
        weak, _ = build(Large())
    gc.collect()
    assert weak() is None


def test_fluid():
    x = fluid.data("x", [None, 2])
    hidden = fluid.layers.fc(x, 2, act="relu")
    kept = fluid.layers.relu(hidden, name="given")
    loss = fluid.layers.mean(kept) * 2
    made_up = ["fc_0.tmp_0", "fc_0.tmp_1", "hidden", "given.tmp_0", "mean_0.tmp_0", "loss"]
    assert drawn(fluid.default_main_program()._core) == made_up
    assert (hidden.name, loss.name) == ("fc_0.tmp_2", "tmp_0")


def test_dygraph():
    with fluid.dygraph.guard(), flow.record() as recording:
        x = fluid.dygraph.to_variable(ONES)
        hidden = fluid.layers.relu(x)
    assert recording.events[0].formula.startswith("hidden = max(x")
    assert hidden.name != "hidden"


def test_paddle_v2():
    x = paddle.layer.data("x", paddle.data_type.dense_vector(2))
    hidden = paddle.layer.fc(x, 2)
    kept = paddle.layer.fc(hidden, 2, name="given")
    assert drawn(kept._describe_()) == ["hidden", "given"]
    assert hidden.name == "__fc_layer_0__"


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_tensorflow(wrap):
    w = tf.Variable(2.0)

    def f(x):
        hidden = x * w
        kept = tf.square(hidden, name="given")
        return kept

    with flow.record() as recording:
        wrap(f)(tf.constant(1.0))
    assert recording.events[0].formula == "hidden = x · w"
    assert results(recording) == ["hidden", "given"]


def test_a_functional_keras_model():
    inputs = tf.keras.Input((2,))
    hidden = tf.keras.layers.Dense(2)(inputs)
    scores = tf.keras.layers.Dense(2)(hidden)
    model = tf.keras.Model(inputs, scores)
    with flow.record() as recording:
        model(tf.constant(ONES))
    assert [name for name in results(recording) if "_" not in name] == ["hidden", "scores"]


@pytest.mark.parametrize("wrap", [lambda f: f, mindspore.jit])
def test_mindspore(wrap):
    def f(x):
        hidden = mindspore.ops.relu(x)
        loss = hidden.mean()
        return loss

    with flow.record() as recording:
        wrap(f)(mindspore.Tensor(ONES))
    assert results(recording) == ["hidden", "loss"]


def test_a_weight_with_no_gradient_goes_by_the_name_in_the_graph():
    with flow.Program() as program:
        slope, offset = flow.Parameter(1.0), flow.Parameter(1.0)
        flow.optimizers.SGD(0.1).minimize(slope * slope + 0 * offset)
    with flow.live() as run:
        flow.Executor().run(program)
    assert run.warnings[0].startswith("offset gets no gradient")
