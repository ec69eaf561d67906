"""Where CuPy answers otherwise than NumPy, an op gives the same on either Place."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.core.place import using
from teachflow.ops.selecting import put_nd
from teachflow_kernels import sequences
from teachflow_kernels.arrays import Offsets, host_copy
from tests.support import strict_arrays
from tests.support.places import pretend_gpu

VALUES = [0, 1, -1, 0.1, -0.1, 0.3, 6, -7.5, 1e4, np.inf, -np.inf, np.nan]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_are_divided_exactly(place, dtype):
    x, y = np.array(list(itertools.product(VALUES, repeat=2)), dtype).T
    with using(place), np.errstate(all="ignore"):
        assert_array_equal((flow.Tensor(x) // flow.Tensor(y)).numpy(), x // y, strict=True)
        assert_array_equal((flow.Tensor(x) % flow.Tensor(y)).numpy(), x % y, strict=True)


def test_a_negative_power_of_an_integer_is_refused(place):
    with using(place), pytest.raises(flow.TeachflowError, match="negative power"):
        flow.Tensor([2, 3]) ** flow.Tensor([1, -1])


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16"])
def test_a_cast_to_a_small_integer_wraps_around(place, dtype):
    with using(place):
        cast = ops.cast(flow.Tensor([300.5, -1.5, -200, 70000]), dtype)
    assert_array_equal(cast.numpy(), np.array([300, -1, -200, 70000]).astype(dtype), strict=True)


def test_the_last_of_several_items_for_one_place_is_kept(place):
    coordinates, items = flow.Tensor([[2], [0], [2], [2]]), flow.Tensor(np.arange(8).reshape(4, 2))
    with using(place):
        result = put_nd(ops.fill([3, 2], -1, "int64"), coordinates, items)
    assert result.numpy().tolist() == [[2, 3], [-1, -1], [6, 7]]


@pytest.mark.parametrize("first", [np.nan, 1e30])
def test_one_sequence_does_not_reach_the_next(place, first):
    x = place.xp.asarray(np.array([[first], [1], [2], [3]], "float32"))
    assert host_copy(sequences.pool(x, Offsets([(0, 2, 4)]), "sum"))[1] == 5


def test_blocks_kept_for_reuse_do_not_count_against_a_new_limit(monkeypatch):
    place = pretend_gpu(monkeypatch)
    monkeypatch.setattr(strict_arrays.pool, "cached_bytes", 2**20)
    place.limit_memory(2**20)
    try:
        with using(place):
            assert ops.sum(ops.fill([100], 1, "float32")).item() == 100
    finally:
        place.limit_memory(0)
