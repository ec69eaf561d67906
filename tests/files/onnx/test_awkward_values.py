"""On awkward values and sizes, an exported op gives teachflow's answer, or fails where it does."""

import itertools
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.files.onnx.export import ExportError
from teachflow.ops import creation, dynamic, functions, reductions, selecting
from teachflow.ops.matrices import einsum
from tests.files.onnx.running import run, session
from tests.ops.test_table import listed

DTYPES = ["float16", "float32", "float64", "int64", "int32", "int8", "uint8", "bool"]
TOLERANCE = {"float16": 2e-3, "float32": 1e-5, "float64": 1e-7}
SMALL = [0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2, -2, 2.5, 3, -3, 7]
NOT_FINITE = [np.nan, np.inf, -np.inf]
FAR = [1e-30, -1e-12, 1e-4, 0.1, -0.3, 9, -9, 20, -20, 60, -60, 100, -100, 6e4, 1e20, -3e38]


def awkward(dtype, far):
    """With `far`, also the values whose sums would depend on the order of adding."""
    if dtype == "bool":
        return np.array([False, True])
    with np.errstate(all="ignore"):
        if np.dtype(dtype).kind == "f":
            return np.array(SMALL + NOT_FINITE + FAR * far).astype(dtype)
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        ends = [low, low + 1, high, high - 1, high // 3, 2**31, -(2**31) - 1, 2**32 + 1]
        return np.array([0, 1, -1, 2, -2, 3, -3, 7, -7, *ends]).astype(dtype)


def constant(values, like):
    return flow.Tensor(values, like.dtype)


def batch_norm(x):
    per_channel = [constant([1.5, 0.5], x)] * 4
    return ops.batch_norm(x, *per_channel, training=False).out


FUNCTIONS = """negative sign floor ceil nearest abs square sqrt exp log sin cos erf tanh fast_tanh
    sigmoid relu logical_not identity copy stop_gradient"""
ARITHMETIC = """add subtract multiply divide power floor_divide remainder maximum minimum less
    less_equal greater greater_equal equal not_equal logical_and logical_or"""
OF_ONE = {
    **{name: getattr(functions, name) for name in FUNCTIONS.split()},
    **{f"cast to {dtype}": lambda x, dtype=dtype: ops.cast(x, dtype) for dtype in DTYPES},
    "log of sigmoid": lambda x: ops.log(ops.sigmoid(x)),
    "swish": lambda x: x * ops.sigmoid(x),
    "clip": lambda x: ops.clip(x, 0, 6),
    "leaky_relu": ops.leaky_relu,
    "by constants": lambda x: [x // 3, x % 3, x * 0, x + 0],
    "power by constants": lambda x: [x**0, x**2, x**3],
    "by negative constants": lambda x: [x // -1, x % -1, x // -2, x % -2],
    "divided by 0": lambda x: x // 0,
    "remainder of 0": lambda x: x % 0,
    "root": lambda x: abs(x) ** 0.5,
    "like": lambda x: [ops.zeros_like(x), ops.ones_like(x), ops.dropout(x, 0.25, False, False)],
    "fake_quantize": lambda x: ops.fake_quantize(x, -1.0, 6.96875),
    "fake_quantize to 4 bits": lambda x: ops.fake_quantize(x, -1.0, 6.5, bits=4),
}
OF_TWO = {
    **{name: getattr(ops, name) for name in ARITHMETIC.split()},
    "where": lambda x, y: ops.where(x != y, x, y),
}
OF_A_TABLE = {
    **{
        f"{name} along {axis}": lambda x, name=name, axis=axis: [
            getattr(reductions, name)(x, axis, keep) for keep in (False, True)
        ]
        for name in ["sum", "mean", "prod", "max", "min", "argmax", "argmin"]
        for axis in (None, 0, -1)
    },
    "ties": lambda x: [ops.max(x, 1, share_ties=False), ops.min(x, 0, share_ties=False)],
    "cumsum": lambda x: [reductions.cumsum(x, 0), reductions.cumsum(x, -1, reverse=True)],
    "softmax": lambda x: [ops.softmax(x), ops.softmax(x, 0), ops.softmax(x, max_gap=2.0)],
    "log_softmax": lambda x: [ops.log_softmax(x), ops.log_softmax(x, 0)],
    "log of softmax": lambda x: ops.log(ops.softmax(x * 8)),
    "top 1": lambda x: ops.top_k(x, 1),
    "top 2": lambda x: ops.top_k(x, 2),
    "matmul": lambda x: [x @ ops.matrix_transpose(x), x.T @ x],
    "einsum": lambda x: [
        einsum(x, x, inputs=("ij", "kj"), output="ik"),
        einsum(x, inputs=("ij",), output="j"),
    ],
    "layer norm": ops.layer_norm,
    "sort": lambda x: [ops.sort(x), ops.argsort(x, 0), ops.sort(x, descending=True)],
    "log of sum of exp": lambda x: [ops.logsumexp(x), ops.logsumexp(x, 1)],
    "pad": lambda x: [ops.pad(x, 1), ops.tril(x)],
    "mirror": lambda x: ops.pad(x, (2, 3), "reflect"),
    "mask": lambda x: x[x != 0],
    "reshape": lambda x: [ops.reshape(x, [-1]), ops.reshape(x, [None, None, 1])],
    "reshape the rest": lambda x: ops.reshape(x, [None, -1]),
    "reshape in pairs": lambda x: ops.reshape(x, [-1, 2]),
    "squeeze": lambda x: ops.squeeze(x, 0),
    "concat": lambda x: [ops.concat([x, x[:0], x]), ops.concat([x, x], -1), ops.expand_dims(x, -1)],
    "split in two": lambda x: ops.split(x, 2),
    "split by sizes": lambda x: ops.split(x, [1, 0, 2], 1),
    "last row": lambda x: x[-1],
    "third row": lambda x: x[2],
    "third row from the end": lambda x: x[-3, None],
    "shape": lambda x: [
        creation.shape_of(x),
        dynamic.reshape(x, creation.shape_of(x.T), known=(None, None)),
        dynamic.fill(creation.shape_of(x), known=(None, None), value=1, dtype=x.dtype),
        creation.fill_along(x, shape=(None, 2), axis=1, value=1, dtype=x.dtype),
        ops.fill([0, 2], 1, x.dtype),
        reductions.broadcast_like(constant(1, x), x),
    ],
}
OF_PICTURES = {
    "conv2d": lambda x: ops.conv2d(x, constant(np.arange(8).reshape(1, 2, 2, 2), x), 2, 1),
    "conv2d_transpose": lambda x: ops.conv2d_transpose(
        x, constant(np.arange(8).reshape(2, 1, 2, 2), x), 2
    ),
    "max pool": lambda x: [
        ops.max_pool2d(x, 2, 1),
        ops.max_pool2d(x, 2, 2, 1),
        ops.max_pool2d(x, 3, 2, ceil_mode=True),
    ],
    "global max pool": lambda x: ops.max_pool2d(x, None),
    "average pool": lambda x: [
        ops.average_pool2d(x, 2, 2, 1, count_padding=c) for c in (False, True)
    ],
    "global average pool": lambda x: ops.average_pool2d(x, None),
    "batch norm": batch_norm,
}
OF_INDICES = {
    "take": lambda i: ops.take(flow.Tensor([[1.0], [2.0], [3.0]]), i),
    "take_nd": lambda i: selecting.take_nd(flow.Tensor([1.0, 2.0, 3.0]), i[:, None]),
    "one_hot": lambda i: ops.one_hot(i, 3),
    "one_hot of anything": lambda i: ops.one_hot(i, 3, allow_out_of_range=True),
}


# Where teachflow answers, these files may fail instead. docs/shipping.md lists the reasons.
MAY_FAIL = {
    "f": ("fake_quantize", "einsum"),
    "i": ("power", "sum", "prod", "cumsum", "einsum"),
    "u": ("power", "einsum"),
}
# Between two ops onnxruntime keeps float16 in float32, and so rounds less than teachflow.
SEVERAL_OPS = ("log of", "swish", "layer norm")


def exported(function, dtype, shapes, path):
    with flow.Program() as program:
        inputs = [flow.input(f"x{i}", shape, dtype) for i, shape in enumerate(shapes)]
        outputs = listed(function(*inputs))
    flow.export_onnx(program, path, {f"y{i}": y for i, y in enumerate(outputs)})
    return program, outputs


def answer(compute, *arguments):
    try:
        return compute(*arguments)
    except Exception:  # onnxruntime's errors have no common base
        return None


def assert_same_answers(name, function, shapes, feeds, path, atol=None):
    """`feeds(dtype)` gives lists of arrays. A dtype that teachflow or ONNX refuses is left out."""
    compared = []
    for dtype in DTYPES[name.startswith(SEVERAL_OPS) :]:
        try:
            program, outputs = exported(function, dtype, shapes, path)
        except flow.TeachflowError as error:
            assert dtype != "float32" or not isinstance(error, ExportError)
            continue
        model, rtol = session(path), TOLERANCE.get(dtype, 0)
        compared.append(dtype)
        for arrays in feeds(dtype):
            feed = {f"x{i}": array for i, array in enumerate(arrays)}
            ours = answer(flow.Executor().run, program, feed, outputs)
            theirs = answer(model.run, None, {x.name: feed[x.name] for x in model.get_inputs()})
            if theirs is None:
                assert ours is None or name.startswith(MAY_FAIL.get(np.dtype(dtype).kind, ())), feed
            elif ours is None:
                assert not any(y.size for y in theirs), feed
            for got, expected in zip(theirs or [], ours or []):
                assert (got.shape, got.dtype) == (expected.shape, expected.dtype), feed
                if got.dtype.kind == "f":
                    assert np.allclose(got, expected, rtol, atol or rtol, equal_nan=True), feed
                else:
                    assert np.array_equal(got, expected), feed
    assert compared


def each_value(dtype):
    """Alone, and many times over, since a runtime has other code for long rows."""
    return [[np.full(n, x)] for x in awkward(dtype, far=True) for n in (0, 1, 19)]


def each_pair(dtype):
    pairs = np.array(list(itertools.product(awkward(dtype, far=True), repeat=2)))
    pairs = pairs[(pairs != [-np.inf, 0.5]).any(axis=1)]  # NumPy's own power gives NaN or infinity
    return [list(pairs.T.copy()), *(list(pair[:, None]) for pair in pairs)]


def drawn(*shapes):
    def feeds(dtype):
        rng, values = np.random.default_rng(0), awkward(dtype, far=False)
        for shape in shapes * 12:  # from only a few values each time, so that there are ties
            yield [rng.choice(rng.choice(values, rng.integers(1, 6)), shape)]

    return feeds


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


@pytest.mark.parametrize("name", OF_ONE | OF_INDICES)
def test_a_function_of_one_tensor(name, path):
    assert_same_answers(name, (OF_ONE | OF_INDICES)[name], [[None]], each_value, path, atol=1e-37)


@pytest.mark.parametrize("name", OF_TWO)
def test_a_function_of_two_tensors(name, path):
    assert_same_answers(name, OF_TWO[name], [[None]] * 2, each_pair, path, atol=1e-37)


@pytest.mark.parametrize("name", OF_A_TABLE)
def test_a_function_of_a_table(name, path):
    feeds = drawn((1, 1), (1, 3), (3, 1), (2, 3), (4, 19), (0, 3), (3, 0), (0, 0))
    assert_same_answers(name, OF_A_TABLE[name], [[None, None]], feeds, path)


@pytest.mark.parametrize("name", OF_PICTURES)
def test_a_function_of_pictures(name, path):
    feeds = drawn((1, 2, 4, 4), (2, 2, 4, 4), (0, 2, 4, 4))
    assert_same_answers(name, OF_PICTURES[name], [[None, 2, 4, 4]], feeds, path)


BOUNDS = st.none() | st.integers(-6, 6) | st.sampled_from([2**31 - 1, -(2**31), 2**70, -(2**70)])
SLICES = st.builds(slice, BOUNDS, BOUNDS, BOUNDS.filter(lambda step: step != 0))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(keys=st.lists(st.tuples(SLICES, SLICES), min_size=4, max_size=4))
def test_slices_of_an_open_axis_and_of_a_known_one(keys, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "slices.onnx"
    exported(lambda x: [x[key] for key in keys], "int64", [[None, 4]], path)
    model = session(path)
    for rows in range(6):
        x = np.arange(rows * 4).reshape(rows, 4)
        for got, key in zip(model.run(None, {"x0": x}), keys):
            assert_array_equal(got, x[key], strict=True)


@pytest.mark.parametrize("bounds", [(0, 1e4, 0.1), (5, 0, -1.5), (1, 0, 1), (0.1, 0.4, 0.1)])
def test_a_range_of_floats(bounds, path):
    program, outputs = exported(partial(creation.arange, length=None), "float32", [[]] * 3, path)
    feed = {f"x{i}": np.array(bound, "float32") for i, bound in enumerate(bounds)}
    assert_array_equal(run(path, feed), flow.Executor().run(program, feed, outputs), strict=True)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_long_column(dtype, path):
    def totals(x):
        return [ops.mean(x, 0) * 200, ops.sum(x / 1000, 0), ops.cumsum(x / 1000, 0)[-1]]

    exported(totals, dtype, [[None, 2]], path)
    got = run(path, {"x0": np.full((200_000, 2), 0.1, dtype)})
    assert_allclose(got, np.full((3, 2), 20), rtol=TOLERANCE[dtype])


def test_a_run_that_fails_says_why(path):
    exported(ops.floor_divide, "int64", [[]] * 2, path)
    with pytest.raises(Exception, match="floor_divide divides by zero"):
        run(path, {"x0": np.array(1), "x1": np.array(0)})
