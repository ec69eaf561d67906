import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Parameter, Tensor, ops
from teachflow.dialects.mindspore.common.initializer import initializer
from tests.support.refusals import refused

NUMBERS = np.arange(24, dtype="float32").reshape(2, 3, 4)
KEYS = {
    "rows": lambda i: i,
    "columns": lambda i: (slice(None), i),
    "last": lambda i: (..., i),
    "pairs": lambda i: (i, i),
    "beside a slice": lambda i: (slice(1, None), i, -1),
    "before a slice": lambda i: (i, slice(1, None)),
    "one": lambda i: (i[0], slice(None, None, -1)),
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize("run", [lambda f: f, ms.jit], ids=["eager", "jit"])
def test_items_are_read_and_assigned_as_in_numpy(key, run):
    def assigned(x, i):
        y = x * 1
        y[key(i)] = -x[key(i)]
        return y

    positions = np.array([-1, 0])
    x, i = Tensor(NUMBERS), Tensor(positions)
    assert_array_equal(run(lambda x, i: x[key(i)])(x, i), NUMBERS[key(positions)], strict=True)
    assert_array_equal(run(assigned)(x, i), assigned(NUMBERS, positions))
    signs = assigned(np.ones_like(NUMBERS), positions)
    assert_array_equal(run(ms.grad(assigned))(x, i), signs)


def test_a_long_axis_of_a_matrix_is_shortened():
    assert repr(Tensor(np.arange(14).reshape(2, 7), ms.uint8)) == (
        "Tensor(shape=[2, 7], dtype=UInt8, value=\n"
        "[[ 0,  1,  2 ...  4,  5,  6],\n [ 7,  8,  9 ... 11, 12, 13]])"
    )


def test_default_input_is_the_value():
    p = Parameter(Tensor([1.0]), "p")
    before = p.default_input
    p.default_input = Tensor([2.0])
    assert (before.item(), p.item()) == (1, 2)


@pytest.mark.parametrize(
    ("name", "deviation"),
    [("he_normal", 0.1), ("HeUniform", 0.1), ("xavier_uniform", 0.05), ("truncatedNormal", 0.01)],
)
def test_initializers_have_their_spread(name, deviation):
    assert initializer(name, (600, 200)).asnumpy().std() == pytest.approx(deviation, rel=0.02)


def test_a_students_own_op_works_on_tensors():
    cube = flow.define_op("cube", lambda x: x**3, gradient=lambda g, out, x: g * 3 * x**2)
    assert ms.grad(cube)(Tensor(2.0)).item() == 12


def test_hyper_map_chooses_by_type():
    scale = ops.MultitypeFuncGraph("scale")
    scale.register("Number", "Tensor")(lambda k, x: k * x)
    first, (second,) = ops.HyperMap()(ops.partial(scale, 3), (Tensor(1), (Tensor(2),)))
    assert (first.item(), second.item()) == (3, 6)
    with refused("no function for (int, str)"):
        scale(3, "x")


def test_a_refused_assignment_changes_nothing():
    p = Parameter(Tensor([1.0, 2.0]), "p")
    with refused("does not broadcast"):
        p[:] = Tensor([1.0, 2.0, 3.0])
    with refused("'p' has shape (2,)"):
        ops.assign(p, Tensor([1.0, 2.0, 3.0]))
    with refused(kind=IndexError):
        p[[0, 5]] = 0
    assert p.tolist() == [1, 2]


def test_a_parameters_data_prints_its_values_and_is_no_copy():
    weight = Parameter(Tensor([1.0, 2.0]), name="w")
    assert str(weight.data) == "[1. 2.]"
    weight.data[0] = 5
    assert weight.tolist() == [5, 2]
    assert weight.assign_value(Tensor([3.0, 4.0])).data.tolist() == [3, 4]


def test_softmax_and_round_are_methods():
    assert Tensor([[0.0, 0.0]]).softmax(1).tolist() == [[0.5, 0.5]]
    assert round(Tensor(2.5)) == 2
    assert round(Tensor(0.26), 1).item() == pytest.approx(0.3)


def test_a_name_is_no_init_and_a_dtype_no_shape():
    with refused("Initializer", "initializer('ones', shape)"):
        Tensor(shape=(2,), init="ones")
    with refused("astype"):
        Tensor([1.0]).view(ms.int32)


@pytest.mark.parametrize("mode", [ms.GRAPH_MODE, ms.PYNATIVE_MODE])
@pytest.mark.parametrize(
    ("choose", "values", "shares"),
    [(ops.maximum, [1, 1, np.inf], [0, 0.5, 1]), (ops.Minimum(), [0, 1, 1], [1, 0.5, 0])],
)
def test_a_tie_shares_its_gradient(mode, choose, values, shares):
    ms.set_context(mode=mode)
    x, y = Tensor([0, 1, np.inf]), Tensor(1.0)
    assert choose(x, y).tolist() == values
    of_x, of_y = ms.grad(lambda a, b: choose(a, b), (0, 1))(x, y)
    assert (of_x.tolist(), of_y.item()) == (shares, 1.5)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: ops.ReduceMean()(Tensor([True, False])), "no mean of booleans"),
        (lambda: Tensor([True, False]).mean(), "no mean of booleans"),
        (lambda: ms.nn.Dropout(p="a"), "Give it a number"),
        (lambda: ms.nn.Dropout(None), "Give it a number"),
        (lambda: Tensor([1.0]).item(0), "no arguments"),
        (lambda: Tensor([1.0]).asnumpy("float64"), "no arguments"),
    ],
)
def test_what_mindspore_refuses_too(mistake, words):
    with refused(words):
        mistake()


def test_a_graph_takes_positions_that_stand_apart_and_assigns_through_a_mask_of_rows():
    def changed(x, i, mask):
        y = x * 1
        y[mask] = -1
        return y[i, :, i]

    given = NUMBERS, np.array([1, 0]), np.array([True, False])
    assert_array_equal(ms.jit(changed)(*map(Tensor, given)), changed(*given), strict=True)
