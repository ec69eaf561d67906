"""Files that the first release wrote, as `released/make.py` shows. They must open for ever.

`test_programs.py` has the one from `teachflow.save`.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.paddle import fluid, v2
from teachflow.text import Vocabulary

RELEASED = Path(__file__).with_name("released")
X = np.float32([[1, 2]])
TRAINED, NEXT = [[0.5], [0]], [[-0.45], [-1.9]]  # the weights as saved, and after one more step


@pytest.mark.parametrize(
    ("load", "folder", "filename", "expected"),
    [
        (fluid.io.load_params, "params", None, [[0], [-1]]),  # with no velocity
        (fluid.io.load_persistables, "persistables", None, NEXT),
        (fluid.io.load_persistables, ".", "persistables.bin", NEXT),
    ],
)
def test_fluid_goes_on_training(load, folder, filename, expected):
    prediction, exe = fluid.layers.fc(fluid.data("x", [None, 2]), 1), fluid.Executor()
    fluid.optimizer.Momentum(0.5, 0.9).minimize(fluid.layers.mean(prediction))
    exe.run(fluid.default_startup_program())
    load(exe, RELEASED / folder, filename=filename)
    exe.run(feed={"x": X})
    assert_allclose(fluid.global_scope().find_var("fc_0.w_0").get_tensor(), expected, 1e-6)


@pytest.mark.parametrize(
    ("folder", "names"), [("inference", []), ("combined", ["model", "values"])]
)
def test_an_inference_model_predicts(folder, names):
    exe = fluid.Executor()
    program, [feed], targets = fluid.io.load_inference_model(RELEASED / folder, exe, *names)
    assert exe.run(program, {feed: np.float32([[5, 7]])}, targets)[0].item() == 2


def test_dygraph_goes_on_training_and_new_weights_leave_the_old_optimizer_behind(tmp_path):
    with fluid.dygraph.guard():
        line = fluid.dygraph.Linear(2, 1)
        momentum = fluid.optimizer.Momentum(0.5, 0.9, parameter_list=line.parameters())
        for owner, state in zip([line, momentum], fluid.load_dygraph(RELEASED / "line")):
            owner.set_dict(state)
        assert line.weight.numpy().tolist() == TRAINED
        loss = fluid.layers.mean(line(fluid.dygraph.to_variable(X)))
        loss.backward()
        momentum.minimize(loss)
        assert_allclose(line.weight.numpy(), NEXT, 1e-6)

        shutil.copy(RELEASED / "line.pdopt", tmp_path)
        fluid.save_dygraph(line.state_dict(), tmp_path / "line")
        with pytest.warns(UserWarning, match="other weights"):
            assert fluid.load_dygraph(tmp_path / "line")[1] is None


def test_the_optimizer_of_a_class_with_an_acronym_in_its_name():
    class VGGNet(fluid.dygraph.Layer):
        def __init__(self):
            super().__init__()
            self.w = self.create_parameter([2])

    with fluid.dygraph.guard():
        momentum = fluid.optimizer.Momentum(0.5, 0.9, parameter_list=VGGNet().parameters())
        momentum.set_dict(fluid.load_dygraph(RELEASED / "acronym")[1])
        assert momentum.state_dict()["vgg_net_0.w_0_velocity_0"].numpy().tolist() == [1, 2]


@pytest.mark.parametrize("name", ["line.tar", "line.tar.gz"])
def test_a_v2_tar(name):
    parameters = v2.parameters.Parameters.from_tar(RELEASED / name)
    values = {name: parameters[name].tolist() for name in parameters}
    assert values == {"_line.w0": [[1], [2]], "_line.wbias": [[3]]}


@pytest.mark.parametrize("name", ["line.ckpt", "checked.ckpt"])
def test_a_ckpt(name):
    values = ms.load_checkpoint(RELEASED / name)
    assert values.pop("note") == "好"
    numbers = {name: value.asnumpy().tolist() for name, value in values.items()}
    assert numbers == {"权重": [[1, 2]], "bias": [3], "epoch": 2}


def test_a_vocabulary():
    vocabulary = Vocabulary.load(RELEASED / "vocabulary.txt")
    assert vocabulary.words == ("<unk>", "<e>", "to", "be", "春")
    assert vocabulary.counts == (-1, -1, 2, 1, 1)


def test_a_program_with_the_two_ops_that_became_index_and_unindex():
    program = flow.load(RELEASED / "computed_index.flow")  # g is the gradient of x[i] ** 2
    [g] = flow.Executor().run(program, {"x": [1.0, 2.0, 3.0], "i": -1}, ["g"])
    assert g.tolist() == [0, 0, 6]
