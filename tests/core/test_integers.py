"""An integer that the user gives arrives whole, or is refused. Only a cast wraps it around."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachflow as flow
from teachflow import Tensor, ops
from tests.support.integers import DTYPES, assert_whole_or_refused, near_a_limit
from tests.support.refusals import refused


def fed(value, dtype):
    with flow.Program() as program:
        y = ops.identity(flow.input("x", [None], dtype))
    return flow.Executor().run(program, {"x": value}, [y])[0]


def assigned(n, dtype):
    counter = flow.Parameter([0], dtype=dtype, trainable=False)
    counter.assign([n])
    return counter


WAYS = {
    "number": Tensor,
    "list": lambda n, dtype: Tensor([n, 1], dtype),
    "array": lambda n, dtype: Tensor(np.array([n]) if -(2**63) <= n < 2**64 else n, dtype),
    "parameter": lambda n, dtype: flow.Parameter([n], dtype=dtype, trainable=False),
    "assign": assigned,
    "literal": lambda n, dtype: Tensor([0], dtype) + n,
    "literal list": lambda n, dtype: Tensor([0], dtype) + [n, 1],  # noqa: RUF005
    "fill": lambda n, dtype: ops.fill([1], n, dtype),
    "feed": lambda n, dtype: fed([n, 1], dtype),
}


@pytest.mark.parametrize("way", WAYS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(n=near_a_limit, dtype=st.sampled_from(DTYPES))
def test_an_integer_arrives_whole_or_is_refused(way, n, dtype):
    assert_whole_or_refused(WAYS[way], n, dtype)


@pytest.mark.parametrize(
    "value", [2**64, -(2**63) - 1, [2**63, 1], [2**63, -1], 10**5000], ids=type
)
def test_without_a_dtype_it_must_fit_in_int64(value):
    with refused("does not fit in int64"):
        Tensor(value)


def test_a_huge_integer_can_be_a_float():
    assert (Tensor(1.0) * 2**70).item() == Tensor(2**70, "float32").item() == 2**70
    assert Tensor([2**70, 0.5]).numpy().tolist() == [2**70, 0.5]
    assert fed([2**70], "float64") == [2**70]


def test_a_count_that_would_be_infinite_in_float16_is_refused():
    with refused("100352 does not fit in float16"):
        Tensor([1.0], "float16") / 100_352


@pytest.mark.parametrize("value", [256.0, -1.0, float("nan"), float("inf")])
def test_a_float_must_fit_too_once_it_has_lost_its_fraction(value):
    assert Tensor([255.9, -0.9], "uint8").numpy().tolist() == [255, 0]
    with refused("does not fit in uint8", "0 to 255"):
        Tensor([1, value], "uint8")


def test_a_cast_wraps_around():
    assert ops.cast(Tensor(300), "uint8").item() == 44
