"""Square brackets pick what NumPy's do, and send each gradient back to where it was picked."""

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.core.place import using
from tests.support.refusals import refused

seeded = settings(
    derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)


@st.composite
def indexed(draw):
    """An array, and a key that NumPy accepts for it."""
    shape = draw(arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4))
    picks = draw(arrays.array_shapes(max_dims=2, min_side=0, max_side=3))
    key, axis, has_gap = [], 0, False
    while axis < len(shape):
        size = shape[axis]
        kind = draw(st.sampled_from(["slice", "number", "array", "array", "mask", "new", "gap"]))
        if kind == "new":
            key.append(draw(st.sampled_from([None, None, True, False])))
        elif kind == "gap" and not has_gap:
            key.append(...)
            axis, has_gap = axis + draw(st.integers(0, len(shape) - axis)), True
        elif kind == "mask":
            key.append(draw(arrays.arrays(bool, shape[axis : axis + draw(st.integers(1, 2))])))
            axis += key[-1].ndim
        elif kind in ("number", "array") and size:
            own = draw(st.sampled_from([picks, picks[-1:], (1,)])) if kind == "array" else ()
            dtype = draw(st.sampled_from(["int64", "int32"]))
            key.append(draw(arrays.arrays(dtype, own, elements=st.integers(-size, size - 1))))
            axis += 1
        else:
            key.append(draw(st.slices(size)))
            axis += 1
    x = np.arange(np.prod(shape), dtype="float64").reshape(shape)
    key = key if has_gap else key[: draw(st.integers(len(key) // 2, len(key)))]
    while not accepts(x, tuple(key)):  # its arrays do not broadcast
        key.pop()
    return x, tuple(key)


def accepts(x, key):
    try:
        x[key]
    except IndexError:
        return False
    return True


def expected(x, key):
    """The elements are their own positions, so counting them gives the gradient."""
    picked = np.asarray(x[key])
    gradient = np.bincount(picked.astype(int).ravel(), 2 * picked.ravel() + 2, x.size)
    return picked, gradient.reshape(x.shape)


def results(x, key):
    return x[key], flow.grad(lambda x: ((x[key] + 1) ** 2).sum())(x)


def with_inputs(key, feed):
    """The key, with an input of unknown sizes for each array and for each slice's start."""

    def fed(value):
        name, value = f"input{len(feed)}", np.asarray(value)
        feed[name] = value
        return flow.input(name, [None] * value.ndim, value.dtype)

    def converted(item):
        if isinstance(item, slice) and item.start is not None:
            return slice(fed(item.start), item.stop, item.step)
        return fed(item) if isinstance(item, np.ndarray | bool) else item

    return tuple(map(converted, key))


@seeded
@given(case=indexed(), form=st.sampled_from([np.asarray, np.ndarray.tolist, flow.Tensor]))
def test_eagerly(case, form, place):
    x, key = case
    with using(place):
        ours = tuple(form(k) if isinstance(k, np.ndarray) and k.size else k for k in key)
        got = results(flow.Tensor(x), ours)
    for mine, theirs in zip(got, expected(x, key)):
        assert_array_equal(mine.numpy(), theirs.astype("float64"), strict=True)


@seeded
@given(case=indexed(), known=st.booleans())
def test_in_a_program(case, known, place):
    (x, key), feed = case, {}
    with flow.Program() as program:
        tensor = flow.input("x", x.shape if known else [None] * x.ndim, x.dtype)
        outputs = results(tensor, key if known else with_inputs(key, feed))
    got = flow.Executor(place).run(program, {"x": x, **feed}, outputs)
    for output, mine, theirs in zip(outputs, got, expected(x, key)):
        assert_array_equal(mine, theirs.astype("float64"), strict=True)
        assert all(a in (None, b) for a, b in zip(output.shape, theirs.shape, strict=True))
    if known and not any(np.asarray(item).dtype == bool for item in key):
        assert outputs[0].shape == got[0].shape


@seeded
@given(case=indexed(), known=st.booleans())
@example(case=(np.arange(4.0), (True, np.int32([]))), known=True)
def test_saved_and_exported(case, known, tmp_path):
    pytest.importorskip("onnxruntime")
    from tests.files.onnx.running import session

    (x, key), feed = case, {}
    with flow.Program() as program:
        y = flow.input("x", [None] * x.ndim, x.dtype)[key if known else with_inputs(key, feed)]
    flow.save(program, tmp_path / "x.flow")
    flow.export_onnx(program, tmp_path / "x.onnx", [y])
    feed["x"] = x
    [loaded] = flow.Executor().run(flow.load(tmp_path / "x.flow"), feed, [y.name])
    assert_array_equal(loaded, x[key], strict=True)
    assert_array_equal(session(tmp_path / "x.onnx").run(None, feed)[0], x[key], strict=True)


@pytest.mark.parametrize("positions", [[0, 2], [-3], 2])
def test_a_position_past_the_end_never_wraps_round(positions, place):
    with flow.Program() as program:
        flow.input("x", [None, None])[:, flow.input("i", np.shape(positions), "int64")]
    with refused("index", kind=IndexError):
        flow.Executor(place).run(program, {"x": np.ones((5, 2), "float32"), "i": positions})


def test_a_mask_of_another_length_is_refused_in_the_run(place):
    with flow.Program() as program:
        flow.input("x", [None])[flow.input("mask", [None], "bool")]
    with refused("mask of shape [2] does not fit [3]"):
        flow.Executor(place).run(program, {"x": [1.0, 2.0, 3.0], "mask": [True, False]})


def test_each_sample_picks_its_label_while_the_batch_is_unknown():
    with flow.Program() as program:
        scores, labels = flow.input("scores", [None, 2]), flow.input("labels", [None], "int64")
        picked = scores[ops.arange(ops.shape_of(labels)[0]), labels]
    feed = {"scores": [[1.0, 2.0], [3.0, 4.0]], "labels": [1, 0]}
    assert_array_equal(flow.Executor().run(program, feed, [picked])[0], [2, 3])


def test_many_picks_of_one_element_add_up_in_a_wider_dtype():
    gradient = flow.grad(lambda x: (x[np.zeros(5000, int)] / 1000).sum())(np.float16([1]))
    assert_allclose(gradient.numpy(), [5], rtol=1e-3)


def test_an_empty_list_and_a_range_are_positions():
    x = flow.Tensor([[1, 2], [3, 4]])
    assert (x[[]].shape, x[range(2), [1, 0]].tolist()) == ((0, 2), [2, 3])
