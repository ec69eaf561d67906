"""Which tensors share their elements, and what a new value reaches. MindSpore 2.10 agrees."""

import copy
import weakref

import numpy as np
import pytest

from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Parameter, Tensor, nn, ops
from teachflow.dialects.mindspore.common.initializer import TruncatedNormal, initializer
from tests.support.refusals import refused

VIEWS = [
    lambda x: x[-1],
    lambda x: x[..., 1:],
    lambda x: x[None],
    lambda x: x.T,
    lambda x: x.swapaxes(0, -1),
    lambda x: x.reshape(1, -1),
    lambda x: x.reshape(3, -1),
    lambda x: next(iter(x)),
]


def counting():
    return np.arange(54, dtype="float32").reshape(3, 3, 6)


@pytest.mark.parametrize("first", VIEWS)
@pytest.mark.parametrize("second", VIEWS[:5])
def test_writes_reach_every_view_as_in_numpy(first, second):
    def written(x):
        views = [x, first(x), second(first(x)), x[:, 1]]
        for number, view in enumerate(views):
            view[..., -1] = -number
        return [view.tolist() for view in views]

    assert written(Tensor(counting())) == written(counting())


def test_flattening_a_transposed_tensor_copies_it():
    x = Tensor(counting())
    x.T.flatten()[0] = -1
    assert x.min() == 0


@pytest.mark.parametrize("wrapped", [lambda f: f, ms.jit], ids=["eager", "jit"])
def test_a_chained_assignment_with_tensors_has_a_gradient(wrapped):
    def f(x, i):
        y = x * 1
        y[i][0] += 5 * x[0][0]
        return y.sum()

    assert ms.grad(wrapped(f))(ops.ones((2, 2)), Tensor(1)).tolist() == [[6, 1], [1, 1]]


def test_in_a_graph_a_named_row_is_a_copy():
    @ms.jit
    def f(x):
        row = x[0]
        row[0] = 7
        return x, row

    assert [y.tolist() for y in f(ops.zeros((1, 1)))] == [[[0]], [7]]


def test_rows_picked_by_a_list_write_back_but_keep_nothing_alive():
    x = ops.zeros((2, 2))
    picked = x[[1]]
    picked[0, 0] = 4
    assert x.tolist() == [[0, 0], [4, 0]]
    gone, x = weakref.ref(x), None
    assert gone() is None


def test_writing_to_an_old_row_of_a_parameter_undoes_no_step():
    w = Parameter(ops.zeros((1, 2)), "w")
    row = w[0]
    nn.SGD([w], 1.0)([ops.ones((1, 2))])
    row[0] = 5
    assert w.tolist() == [[5, -1]]


def test_from_numpy_follows_its_array_but_parameters_and_copies_do_not():
    array = np.zeros(2, "float32")
    x = Tensor.from_numpy(array)
    kept = [Parameter(x), x.copy(), *(Parameter(ops.ones(2)) for _ in range(3)), copy.copy(x)]
    kept[2].set_data(x)
    kept[3].data = x
    ops.assign(kept[4], x)
    array += 1
    assert x.tolist() == [1, 1]
    assert [y.tolist() for y in kept] == [[0, 0]] * 6


@pytest.mark.parametrize("wrapped", [lambda f: f, ms.jit], ids=["eager", "jit"])
def test_data_passes_no_gradient(wrapped):
    w = Parameter(Tensor(3.0), "w")
    by_x, by_w = ms.grad(wrapped(lambda x: x * x.data + w * w.data), 0, w)(Tensor(2.0))
    assert (by_x, by_w) == (2, 3)


def test_data_follows_training_but_not_new_data():
    w = Parameter(Tensor([3.0]), "w")
    backup = w.data
    nn.SGD([w], 1.0)([Tensor([1.0])])
    w.data -= 10
    assert (backup, w) == (2, -8)
    w.set_data(backup)
    assert w == 2
    with refused("needs a Tensor"):
        w.data = np.zeros(1)


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_new_rate_or_momentum_acts_from_the_next_step(mode, grouped):
    ms.set_context(mode=mode)
    w, slower = Parameter(Tensor([0.0]), "w"), Parameter(Tensor(0.25), "slower")
    optimizer = nn.Momentum([{"params": [w], "lr": 1.0}] if grouped else [w], 1.0, 0.0)
    optimizer([Tensor([1.0])])
    optimizer.learning_rate = ms.ParameterTuple([slower]) if grouped else slower
    optimizer([Tensor([1.0])])
    assert w == -1.25
    optimizer.momentum.set_data(1.0)
    optimizer([Tensor([1.0])])
    assert w == -1.75
    with refused("cannot take its place"):
        optimizer.learning_rate = 0.5


def test_get_lr_gives_the_parameter_itself():
    optimizer = nn.SGD([Parameter(Tensor([0.0]), "w")], 1.0)
    ops.assign(optimizer.get_lr(), 0.5)
    assert optimizer.learning_rate == 0.5


def test_an_array_cannot_replace_a_parameter():
    with refused("weight is a Parameter", "set_data"):
        nn.Dense(1, 1).weight = np.ones((1, 1))


def test_truncated_normal_is_cut_at_values():
    values = initializer(TruncatedNormal(2.0, 1.0), 10_000).asnumpy()
    assert [values.min(), values.max(), values.std()] == pytest.approx([-2, 2, 1.06], abs=0.03)
    with refused("not multiples of sigma"):
        initializer(TruncatedNormal(0.1, 5.0), 1)


@pytest.mark.parametrize("layer", [nn.Dense, nn.Embedding, nn.LSTM])
def test_numpys_seed_decides_first_values(layer):
    def first_values(seed):
        np.random.seed(seed)
        return [[p.tolist() for p in layer(2, 2).get_parameters()] for _ in range(2)]

    assert first_values(1) == first_values(1) != first_values(2)
    assert first_values(1)[0] != first_values(1)[1]


@pytest.mark.parametrize(("compiled", "expected"), [(lambda f: f, 8), (ms.jit, 1)])
def test_augmented_assignment_changes_a_parameter_only_in_a_graph(compiled, expected):
    weights = ms.ParameterTuple([Parameter(Tensor([8.0]), "w")])

    @compiled
    def step(gradient):
        for w in weights:
            w -= gradient
            w /= 2
        return gradient

    step(Tensor([2.0])), step(Tensor([1.0]))
    assert weights[0].item() == expected
