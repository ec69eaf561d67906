"""Saving and loading values: with `fluid.io`, and in dygraph mode."""

import os
import pickle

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
