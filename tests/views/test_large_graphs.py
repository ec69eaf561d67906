"""What the overview of a large graph shows, in each dialect."""

import numpy as np

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.views.graph import Graph
from teachflow_widgets.graph.folding import Folding

layers = fluid.layers


def overview(nodes, phase="forward"):
    return [op for op in Folding(Graph(nodes).ops).overview if op.phase == phase]


def names(things):
    return [thing.name for thing in things]


def residual_network(blocks, **settings):
    x = layers.fc(fluid.data("x", [None, 13]), 32)
    for _ in range(blocks):
        x = x + layers.fc(layers.batch_norm(x), 32, act="relu")
    fluid.optimizer.Adam(**settings).minimize(layers.mean(x))
    return fluid.default_main_program()


def test_fluid_blocks_take_their_gradients_and_updates_with_them():
    program = residual_network(50)
    nodes = program._describe_().nodes
    _, blocks, _ = overview(nodes)
    assert (blocks.name, blocks.caption) == ("block × 50", "batch_norm, fc, elementwise_add")
    assert [(v.name, v.type) for v in blocks.inputs] == [
        ("x₂", "[?, 32] float32"),
        ("200 parameters", f"{50 * (32 + 32 + 32 * 32 + 32):,} numbers"),
    ]
    assert names(overview(nodes, "backward"))[2:] == ["block × 50", "fc_0"]
    assert {op.caption for op in overview(nodes, "update")} == {"2 ops", "200 ops"}
    assert len(flow.show(program).drawing.data["pictures"]) == 2


def test_updates_that_need_every_gradient_share_one_box():
    program = residual_network(5, grad_clip=fluid.clip.GradientClipByGlobalNorm(1.0))
    assert names(overview(program._describe_().nodes, "update")) == ["updates"]


def test_mindspore_cells_fold_under_their_own_names():
    class Net(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.stem = ms.nn.Dense(3, 8)
            cells = [cell for _ in range(15) for cell in (ms.nn.Dense(8, 8), ms.nn.ReLU())]
            self.blocks = ms.nn.SequentialCell(cells)

        def construct(self, x):
            return self.blocks(self.stem(x))

    net, x = Net(), ms.Tensor(np.ones((4, 3), "float32"))
    with flow.record() as recording:
        net(x)
    assert names(overview(recording.scenes[-1].nodes)) == ["stem", "blocks × 15"]


def test_a_python_loop_in_tensorflow_folds_without_any_layer():
    w = tf.Variable(np.eye(4, dtype="float32"), name="w")
    h = tf.constant(np.ones((2, 4), "float32"))
    with flow.record() as recording:
        for _ in range(30):
            h = tf.tanh(h @ w)
    [block] = overview(recording.scenes[-1].nodes)
    assert (block.name, block.caption) == ("block × 30", "matmul, tanh")
    assert "w" in names(block.inputs) and len(block.outputs) == 1
