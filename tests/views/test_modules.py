"""Every view knows Modules, and those of the dialects."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import nn
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.views.graph import Graph
from teachflow.views.modules import boxes, preview
from teachflow_widgets.graph.folding import Folding
from tests.support.refusals import refused

X = np.random.default_rng(0).normal(size=(4, 2)).astype("float32")


def perceptron(depth=2):
    return nn.Sequential(*(m for _ in range(depth) for m in (nn.Linear(2, 2), nn.ReLU())))


def tensorflow_pair(decorate=lambda method: method):
    class Dense(tf.Module):
        def __init__(self, inputs, outputs):
            super().__init__()
            self.w = tf.Variable(tf.ones([inputs, outputs]))

        @decorate
        def __call__(self, x):
            if tf.reduce_sum(x * x) > 0:
                return x @ self.w
            return -x @ self.w

    class Pair(tf.Module):
        def __init__(self):
            self._weights = [Dense(2, 3), Dense(3, 1)]

        def __call__(self, x):
            return self._weights[1](self._weights[0](x))

    return Pair(), tf.constant(X)


def fluid_pair():
    dygraph = fluid.dygraph
    dygraph.enable_dygraph()
    layers = dygraph.Linear(2, 3, bias_attr=False), dygraph.Linear(3, 1, bias_attr=False)
    return dygraph.Sequential(*layers), dygraph.to_variable(X)


def mindspore_pair():
    ms.set_context(mode=ms.GRAPH_MODE)
    layers = ms.nn.Dense(2, 3, has_bias=False), ms.nn.Dense(3, 1, has_bias=False)
    return ms.nn.SequentialCell(*layers), ms.Tensor(X)


PAIRS = {
    "nn": lambda: (nn.Sequential(nn.Linear(2, 3, False), nn.Linear(3, 1, False)), X),
    "fluid": fluid_pair,
    "mindspore": mindspore_pair,
    "tensorflow": tensorflow_pair,
    "tf.function": lambda: tensorflow_pair(tf.function),
    "name scope": lambda: tensorflow_pair(tf.Module.with_name_scope),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_show_draws_the_tree_with_its_shapes(kind):
    net, x = PAIRS[kind]()
    net(x)  # so that a compiled one has its graph already
    root = boxes(net, preview(net, [x], {}))
    assert [box.calls for box in root.walk()] == [
        [([(4, 2)], [(4, 1)])],
        [([(4, 2)], [(4, 3)])],
        [([(4, 3)], [(4, 1)])],
    ]
    assert repr(flow.show(net)) == repr(flow.show(net, x)) == f"{root.kind}: 9 trainable numbers"


@pytest.mark.parametrize("kind", ["tensorflow", "tf.function", "name scope"])
def test_the_call_of_a_tf_module_is_still_rewritten_for_tracing(kind):
    net, x = PAIRS[kind]()
    assert_array_equal(tf.function(net)(x), net(x))


@pytest.mark.parametrize("kind", ["nn", "fluid", "mindspore", "tensorflow"])
def test_each_part_is_a_layer_of_its_own(kind):
    net, x = PAIRS[kind]()
    with flow.record() as recording:
        net(x)
    layers = dict.fromkeys(event.step.operator.layer for event in recording.events)
    assert len(layers) == 2 and all(layers)


def test_showing_changes_no_statistic_and_needs_a_call():
    norm = nn.BatchNorm1d(2)
    flow.show(norm, X)
    assert not norm.running_mean.numpy().any() and norm.num_batches_tracked.item() == 0
    with refused("has no __call__"):
        flow.show(tf.Module(), X)


def overview(program):
    return [op.name for op in Folding(Graph(program.nodes).ops).overview if op.phase == "forward"]


def test_two_models_that_look_alike_fold_apart_under_their_variables():
    online, target = perceptron(8), perceptron(8)
    with flow.Program() as program:
        online(flow.input("x", [None, 2])) - target(flow.input("x", [None, 2]))
    assert overview(program) == ["online", "target", "subtract"]


def test_models_that_share_a_name_are_numbered():
    with flow.Program() as program:
        x = flow.input("x", [None, 2])
        for model in [perceptron(8), perceptron(8)]:
            x = model(x)
    assert overview(program) == ["model", "model (2)"]


def test_one_model_folds_by_its_parts():
    net = nn.Sequential({"stem": nn.Linear(3, 2), "blocks": perceptron(15)})
    with flow.Program() as program:
        net(flow.input("x", [None, 3]))
    assert overview(program) == ["stem", "blocks × 15"]


def test_the_stepper_names_an_array_and_what_a_loss_keeps():
    net, loss, labels = perceptron(1), nn.CrossEntropyLoss(), np.int64([0, 1, 1, 0])
    with flow.record() as recording:
        flow.optimizers.SGD(0.1).minimize(loss(net(X), labels))
    first, _, last = (event.step for event in recording.events[:3])
    assert (first.operator.layer, first.formula()) == (
        "net: 0",
        "Linear_0 = X @ 0.weightᵀ + 0.bias",
    )
    assert [y.name for y in last.outputs] == ["probabilities", "count", "CrossEntropyLoss_0"]


def test_live_measures_the_layers_of_two_models_apart():
    first, second, sgd = perceptron(1), perceptron(1), flow.optimizers.SGD(0.1)
    with flow.live(gradients=True, dead_units=True) as run:
        for _ in range(4):
            sgd.minimize((first(X) + second(X)).mean())
    assert list(run.gradients) == list(run.dead_units) == ["first.0", "second.0"]


def test_the_playground_draws_a_module_as_in_testing():
    modes = []

    class Spy(nn.Linear):
        def forward(self, x):
            modes.append(self.training)
            return super().forward(x)

    net = Spy(2, 1)
    flow.show(flow.playground(lambda: 0.0, net, X, X[:, 0]))
    assert modes and not any(modes) and net.training


def test_a_gpts_blocks_are_folded_and_all_counted():
    model = flow.models.GPT(9, 8, 8, 2, blocks=4)
    view = flow.show(model, [[1, 2, 3]])
    assert repr(view) == f"GPT: {sum(p.size for p in model.parameters()):,} trainable numbers"
    svg = view.drawing.svg()
    assert ("Block × 4" in svg, svg.count("SelfAttention")) == (True, 1)
    assert "[1, 3] → [1, 3, 9]" in svg
    model.blocks[3].norm1.weight.trainable = False
    assert "Block × 3" in flow.show(model).drawing.svg()
