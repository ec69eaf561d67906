import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import Tensor
from tests.support.refusals import refused


@pytest.mark.parametrize(
    ("value", "dtype"),
    [([1.5], "float32"), (2, "int64"), (True, "bool"), (np.ones(2), "float64")],
)
def test_the_dtype_follows_the_value(value, dtype):
    assert Tensor(value).dtype == dtype


def test_a_tensor_shares_no_memory_with_the_user():
    array = np.ones(2)
    x = Tensor(array)
    array[0] = x.numpy()[1] = 7
    assert_array_equal(x, [1, 1])


def test_plain_numbers_take_the_dtype_beside_them_without_losing_digits():
    assert (Tensor([1], "int32") + 1).dtype == np.int32
    assert (Tensor(np.zeros(())) + 0.1).item() == 0.1


def test_dtypes_are_never_promoted():
    with refused("float32", "float64", "astype"):
        Tensor([1.0]) + np.ones(1)
    with refused("int64", "float32"):
        Tensor([1]) * 0.5


def test_an_array_on_the_left_gives_a_tensor():
    assert isinstance(np.float32([1, 2]) * Tensor([3.0, 4.0]), Tensor)
    assert_array_equal(np.sqrt(Tensor([4.0])), [2])


def test_one_element_converts_and_formats():
    assert (int(Tensor([[2.5]])), f"{Tensor(0.25):.1%}", bool(Tensor(0))) == (2, "25.0%", False)
    with refused("not one number"):
        float(Tensor([1.0, 2.0]))


def test_it_prints_its_numbers():
    assert repr(Tensor([1.0, 2.5])) == "Tensor([1. , 2.5], dtype=float32)"


@pytest.mark.parametrize("value", ["three", None, [[1], [2, 3]]])
def test_what_is_no_array_of_numbers_is_refused(value):
    with refused():
        Tensor(value)


def test_a_parameter_keeps_its_shape_and_dtype():
    w = flow.Parameter([1, 2])
    before = w.read()
    w.assign([3, 4])
    assert_array_equal([before, w], [[1, 2], [3, 4]])
    with refused("[2]", "[3]"):
        w.assign([1, 2, 3])
    with refused("cannot be int64"):
        flow.Parameter(np.arange(2))


def test_an_axis_that_is_not_there_is_told_the_last_that_is():
    with pytest.raises(flow.TeachflowError, match="the last is axis 1"):
        flow.ops.sum(flow.Tensor([[1.0, 2.0]]), axis=2)
