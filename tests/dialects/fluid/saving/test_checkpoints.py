"""Saving and loading values: with `fluid.io`, and in dygraph mode."""

import copy
import os
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from numpy.testing import assert_array_equal, assert_equal

import teachflow as flow
from teachflow.dialects.paddle import fluid
from teachflow.dialects.paddle.fluid import io, layers
from tests.support.damage import overwritten, seeded, truncated
from tests.support.refusals import refused

EXE = fluid.Executor()
DTYPES = ["bool", "int8", "uint8", "int16", "int32", "int64", "float16", "float32", "float64"]


def network(size=2):
    layers.fc(fluid.data("x", [None, 3]), size)
    EXE.run(fluid.default_startup_program())


def tensor(name):
    return fluid.global_scope().var(name).get_tensor()


def values():
    return {p.name: np.array(tensor(p.name)) for p in fluid.default_main_program().all_parameters()}


def forget():
    for name, value in values().items():
        tensor(name).set(np.full_like(value, 7), EXE.place)
    return values()


@seeded(50)
@given(
    st.dictionaries(
        st.sampled_from(["w", "a b", "权重.w_0", "block/conv/w"]),
        npst.arrays(st.sampled_from(DTYPES), npst.array_shapes()),
        min_size=1,
    ),
    st.sampled_from([None, "全部 参数", "sub/all"]),
)
def test_round_trip(tmp_path, arrays, filename):
    flow.reset()
    for name, array in arrays.items():
        layers.create_global_var(array.shape, 0, array.dtype, persistable=True, name=name)
        tensor(name).set(array, EXE.place)
        tensor(name).set_lod([[0, len(array)]])
    io.save_persistables(EXE, tmp_path / "模型 1", filename=filename)
    with fluid.scope_guard(fluid.Scope()):
        io.load_persistables(EXE, tmp_path / "模型 1", filename=filename)
        for name, array in arrays.items():
            assert_array_equal(np.array(tensor(name)), array, strict=True)
            assert tensor(name).lod() == [[0, len(array)]]


def test_vars_and_predicates_choose(tmp_path, place):
    network()
    exe, saved = fluid.Executor(place), values()
    exe.run(feed={"x": np.ones((1, 3), "float32")})  # moves the values to the device
    io.save_vars(exe, tmp_path, vars=fluid.default_main_program().all_parameters()[:1])
    assert os.listdir(tmp_path) == ["fc_0.w_0"]
    changed = forget()
    io.load_vars(exe, tmp_path, predicate=lambda var: (tmp_path / var.name).exists())
    assert_equal(values(), changed | {"fc_0.w_0": saved["fc_0.w_0"]})


@pytest.mark.parametrize("filename", [None, "all"])
def test_a_refused_file_changes_nothing(tmp_path, filename):
    network()
    io.save_params(EXE, tmp_path, filename=filename)
    path = tmp_path / (filename or "fc_0.w_0")  # the bias is read first, and is sound
    content = path.read_bytes()

    @seeded()
    @given(truncated(content) | overwritten(content) | st.just(content + b"\0"))
    def check(bad):
        path.write_bytes(bad)
        before = forget()
        try:
            io.load_params(EXE, tmp_path, filename=filename)
        except flow.TeachflowError as error:
            assert str(path) in str(error)
            assert_equal(values(), before)
        else:  # the format has no checksum, so other numbers go unnoticed
            assert len(bad) == len(content)
            assert [v.shape for v in values().values()] == [(3, 2), (2,)]

    check()


def test_a_claimed_size_is_checked_before_it_is_allocated(tmp_path):
    network()
    desc = b"\x08\x05\x10" + b"\x80" * 5 + b"\x20"  # float32[2 ** 40]
    (tmp_path / "fc_0.b_0").write_bytes(bytes(16) + len(desc).to_bytes(4, "little") + desc)
    with refused("fc_0.b_0", "promises 4,398,046,511,104 more bytes"):
        io.load_params(EXE, tmp_path)


def test_files_for_another_network(tmp_path):
    network()
    io.save_params(EXE, tmp_path)
    network()
    with refused("no file for 'fc_1.b_0'", "'fc_0.b_0'", "teachflow.reset()"):
        io.load_params(EXE, tmp_path)
    flow.reset()
    network(5)
    with refused("'fc_0.b_0' is float32[5]", "float32[2]", kind=RuntimeError):
        io.load_params(EXE, tmp_path)


def test_mistakes(tmp_path):
    with pytest.warns(UserWarning, match="no variable"):
        io.save_params(EXE, tmp_path)
    layers.fc(fluid.data("x", [None, 3]), 2)
    with refused("no value to save", "startup"):
        io.save_params(EXE, tmp_path)
    with refused("Expected an Executor", "order"):
        io.save_params(tmp_path, EXE)
    with refused("Expected a path"):
        io.load_params(EXE, None)
    with refused("needs a Program"):
        io.save_params(EXE, tmp_path, fluid.default_main_program)
    assert os.listdir(tmp_path) == []


def test_dygraph_files(tmp_path):
    stem = tmp_path / "新 文件夹" / "net.v1"
    with fluid.dygraph.guard():
        model = fluid.dygraph.Linear(3, 2)
        fluid.save_dygraph(model.state_dict(), stem)
        fluid.save_dygraph({"epoch": 3}, stem)
        with refused("empty", kind=AssertionError):
            fluid.save_dygraph({}, stem)
        with refused("state_dict()"):
            fluid.save_dygraph(model, stem)
    state, other = fluid.load_dygraph(f"{stem}.pdparams", keep_name_table=True)
    assert_array_equal(state["weight"], model.weight.numpy())
    assert state["StructuredToParameterName@@"]["bias"] == model.bias.name
    assert other["epoch"] == 3
    assert list(fluid.load_dygraph(stem)[0]) == ["weight", "bias"]
    with refused("no file", "other.pdparams", kind=RuntimeError):
        fluid.load_dygraph(tmp_path / "other")
    (tmp_path / "other.pdparams").write_bytes(pickle.dumps({"weight": os.getcwd}))
    with refused("other.pdparams", "getcwd"):
        fluid.load_dygraph(tmp_path / "other")


def test_a_schedule_goes_on_from_its_saved_step(tmp_path):
    def rates(optimizer, count):
        for _ in range(count):
            layers.mean(model.bias * 2).backward()
            optimizer.minimize(model.bias)
            model.clear_gradients()
            yield round(optimizer.current_step_lr(), 4)

    with fluid.dygraph.guard():
        model = fluid.dygraph.Linear(1, 1)
        first, second = (
            fluid.optimizer.SGD(layers.noam_decay(4, 3, 2), model.parameters()) for _ in range(2)
        )
        assert list(rates(first, 2)) == [0.1925, 0.3849]  # as in real Paddle
        fluid.save_dygraph(model.state_dict(), tmp_path / "net")
        fluid.save_dygraph(first.state_dict(), tmp_path / "net")
        with refused("global_step"):
            second.set_dict({})
        second.set_dict(fluid.load_dygraph(tmp_path / "net")[1])
        assert list(rates(second, 2)) == [0.5774, 0.5]


def learner():
    model = fluid.dygraph.Linear(2, 1)
    optimizer = fluid.optimizer.Momentum(0.1, 0.9, parameter_list=model.parameters())

    def step():
        loss = layers.mean(model.weight) + layers.mean(model.bias)
        loss.backward()
        optimizer.minimize(loss)
        model.clear_gradients()

    step()
    return {"weights": model, "optimizer": optimizer, "step": step}


@seeded(80)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(["weights", "optimizer", "step"]))))
def test_an_optimizer_is_loaded_only_with_the_weights_that_it_had(tmp_path_factory, actions):
    """Two networks save under one name, in any order. A kill is the same as stopping early."""
    flow.reset()
    stem, steps, saved = tmp_path_factory.mktemp("pair") / "net", [0, 0], {}
    with fluid.dygraph.guard(), warnings.catch_warnings(action="ignore"):
        learners = [learner(), learner()]
        for who, action in [(0, "optimizer"), (0, "weights"), *actions]:
            if action == "step":
                learners[who]["step"]()
                steps[who] += 1
            else:
                fluid.save_dygraph(learners[who][action].state_dict(), stem)
                saved[action] = who, steps[who]
            if "weights" in saved:
                belongs = saved["weights"] == saved["optimizer"]
                assert (fluid.load_dygraph(stem)[1] is not None) == belongs


def test_older_notes_are_left_out_too_and_the_file_is_kept(tmp_path):
    with fluid.dygraph.guard():
        model, _, step = learner().values()
        fluid.save_dygraph({"epoch": 3}, tmp_path / "net")
        step()
        fluid.save_dygraph(model.state_dict(), tmp_path / "net")
        with pytest.warns(UserWarning, match="net.pdopt.* other weights"):
            assert fluid.load_dygraph(tmp_path / "net")[1] is None
    assert pickle.loads((tmp_path / "net.pdopt").read_bytes())["epoch"] == 3


def test_copies_of_the_best_state_can_be_saved_later(tmp_path):
    with fluid.dygraph.guard():
        model, optimizer, step = learner().values()
        best = copy.deepcopy([model.state_dict(), optimizer.state_dict()])
        step()
        for state in best:
            fluid.save_dygraph(state, tmp_path / "net")
        assert set(best[1]) <= set(fluid.load_dygraph(tmp_path / "net")[1])


SAVES_AND_LOADS = """
import sys, numpy as np
from teachflow.dialects.paddle import fluid
h = fluid.data("x", [None, 2])
for _ in range(4):
    h = fluid.layers.fc(h, 2)
exe = fluid.Executor()
exe.run(fluid.default_startup_program())
parameters = fluid.default_main_program().all_parameters()
tensors = [fluid.global_scope().find_var(p.name).get_tensor() for p in parameters]
print(flush=True), input()
for _ in range(25):
    for tensor in tensors:
        tensor.set(np.full_like(np.array(tensor), int(sys.argv[2])), exe.place)
    fluid.io.save_inference_model(sys.argv[1], ["x"], [h], exe)
    fluid.io.load_inference_model(sys.argv[1], exe)
    assert len({np.array(tensor).mean() for tensor in tensors}) == 1
"""


def test_two_processes_that_share_a_folder_each_load_one_whole_save(tmp_path):
    command, pipes = [sys.executable, "-c", SAVES_AND_LOADS, tmp_path], subprocess.PIPE
    both = [subprocess.Popen([*command, n], stdin=pipes, stdout=pipes, bufsize=0) for n in "12"]
    for process in both:
        process.stdout.readline()
    for process in both:
        process.stdin.write(b"go\n")
    for process in both:
        process.communicate()
    assert [process.returncode for process in both] == [0, 0]


@pytest.mark.parametrize("for_inference", [False, True])
def test_new_weights_are_never_loaded_with_an_older_optimizer(tmp_path, for_inference):
    def build(optimizer):
        flow.reset()
        y = layers.fc(fluid.data("x", [None, 3]), 1)
        optimizer(layers.exponential_decay(0.1, 10, 0.5)).minimize(layers.mean(y))
        EXE.run(fluid.default_startup_program())
        return y

    def step_and_save(steps):
        for _ in range(steps):
            EXE.run(feed={"x": np.ones((1, 3), "float32")})
        if for_inference:
            io.save_inference_model(tmp_path, ["x"], [y], EXE)
        else:
            io.save_params(EXE, tmp_path)

    def state():
        lasting = filter(io.is_persistable, fluid.default_main_program().list_vars())
        return {v.name: np.array(tensor(v.name)) for v in lasting}

    y = build(fluid.optimizer.Adam)
    io.save_persistables(EXE, tmp_path)
    step_and_save(2)
    trained = state()

    y = build(fluid.optimizer.Adam)
    io.load_params(EXE, tmp_path)
    step_and_save(0)  # the same weights, so the optimizer's files still go with them
    io.load_persistables(EXE, tmp_path)
    assert_equal(state(), trained)

    y = build(fluid.optimizer.SGD)
    step_and_save(1)
    build(fluid.optimizer.Adam)
    with refused("has no file"):
        io.load_persistables(EXE, tmp_path)
