"""What the optimizers of every dialect get from the one that they stand on."""

import copy
import importlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects.paddle import fluid

SLOPES = [1e-3, -1e-4, 0.0, 300.0]  # in float16 the squares are about 1e-6, 0, 0 and inf


def in_the_core(kind, slopes):
    w, optimizer = flow.Parameter(np.ones_like(slopes)), getattr(flow.optimizers, kind)(0.05)
    for _ in range(3):
        optimizer.minimize(ops.sum(w * slopes))
    return w.numpy()


def in_mindspore(kind, slopes):
    w = ms.Parameter(ms.Tensor(np.ones_like(slopes)), "w")
    optimizer = getattr(ms.nn, kind)([w], learning_rate=0.05)
    for _ in range(3):
        optimizer([ms.Tensor(slopes)])
    return w.asnumpy()


def fluid_learner(kind, slopes):
    ones = fluid.initializer.Constant(1)
    w = fluid.layers.create_parameter([4], slopes.dtype.name, "w", default_initializer=ones)
    return w, getattr(fluid.optimizer, kind)(0.05, parameter_list=[w])


def in_a_fluid_program(kind, slopes):
    flow.reset()
    w, optimizer = fluid_learner(kind, slopes)
    optimizer.minimize(fluid.layers.reduce_sum(w * fluid.data("x", [4], slopes.dtype.name)))
    fluid.Executor().run(fluid.default_startup_program())
    return [fluid.Executor().run(feed={"x": slopes}, fetch_list=[w]) for _ in range(3)][-1][0]


@pytest.mark.parametrize("kind", ["Adam", "RMSProp", "Adagrad"])
@pytest.mark.parametrize("trained", [in_the_core, in_mindspore, in_a_fluid_program])
def test_float16_weights_move_as_float32_ones_do(trained, kind):
    narrow = trained(kind, np.float16(SLOPES))
    assert narrow.dtype == "float16"
    assert_allclose(narrow, trained(kind, np.float32(SLOPES)), atol=2e-3)


def test_a_memory_that_was_saved_as_float16_loads(tmp_path):
    in_a_fluid_program("Adam", np.float16(SLOPES))
    moment = fluid.global_scope().find_var("w_moment1_0").get_tensor()
    moment.set(np.float16([1, 2, 3, 4]), fluid.CPUPlace())
    fluid.io.save_persistables(fluid.Executor(), str(tmp_path))
    fluid.io.load_persistables(fluid.Executor(), str(tmp_path))
    assert np.array(moment).dtype == "float32" and np.array(moment).tolist() == [1, 2, 3, 4]
    with fluid.dygraph.guard():
        w, adam = fluid_learner("Adam", np.float16(SLOPES))
        fluid.layers.reduce_sum(w).backward()
        adam.minimize(w)
        adam.set_dict({k: np.full(v.shape, 0.5, "float16") for k, v in adam.state_dict().items()})
        assert {x for v in adam.state_dict().values() for x in v.numpy().tolist()} == {0.5}


@pytest.mark.parametrize("name", ["adam.Adam", "momentum.Momentum", "sgd.SGD", "ada_grad.Adagrad"])
def test_mindspore_has_a_module_for_each_optimizer(name):
    flow.enable()
    module, kind = name.split(".")
    found = importlib.import_module(f"mindspore.nn.optim.{module}")
    assert getattr(found, kind) is getattr(ms.nn, kind)


def test_a_copy_of_a_mindspore_optimizer_trains_its_own_weights():
    first = ms.nn.Adam([ms.Parameter([1.0], "w")], 0.5)
    twin = copy.deepcopy(first)
    twin([ms.Tensor([1.0])])
    assert (first.parameters[0].item(), first.moment1[0].item()) == (1, 0)
    assert (twin.parameters[0].item(), twin.moment1[0].item()) == pytest.approx((0.5, 0.1), 1e-4)


def test_a_refused_minimize_adds_no_step_to_a_program():
    w, sgd = flow.Parameter(1.0), flow.optimizers.SGD(0.25)
    with flow.Program() as program:
        sgd.minimize(loss := w * w)
        with pytest.raises(flow.TeachflowError):
            sgd.minimize(loss)
    flow.Executor().run(program)
    assert (w.item(), sgd.steps) == (0.5, 1)
