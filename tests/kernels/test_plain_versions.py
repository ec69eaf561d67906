"""Each tuned kernel against the plain way to write it. They agree to the last bit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from teachflow_kernels import lists, losses, rearranging, softmax

rng = np.random.default_rng(0)


def floats(*shape):
    return np.asarray(rng.normal(size=shape), "float32")


def plain_softmax_cross_entropy(logits, labels, max_gap):
    shifted = np.maximum(logits - logits.max(-1, keepdims=True), -(max_gap or np.inf))
    total = np.exp(shifted).sum(-1, keepdims=True)
    return np.log(total) - np.take_along_axis(shifted, labels, -1), np.exp(shifted) / total


def read_only(*arrays):
    for array in arrays:
        array.flags.writeable = False
    return arrays


@pytest.mark.parametrize("max_gap", [None, 64.0])
@pytest.mark.parametrize("turned", [False, True])
def test_softmax_and_its_cross_entropy(max_gap, turned):
    logits = 40 * (floats(9, 4, 3).T if turned else floats(3, 4, 9))
    logits[0, 0, 0], logits[1, 1, 1] = np.nan, -np.inf
    logits, labels = read_only(logits, rng.integers(9, size=(3, 4, 1)))
    expected = plain_softmax_cross_entropy(logits, labels, max_gap)
    results = losses.softmax_cross_entropy(logits, labels, None, max_gap)
    assert_array_equal(results[0], expected[0], strict=True)
    assert_array_equal(results[1], expected[1], strict=True)
    assert_array_equal(softmax.softmax(logits, -1, max_gap), expected[1], strict=True)


@pytest.mark.parametrize("row", [(), (0,), (100,), (2, 3)])
@pytest.mark.parametrize("taken", [(), (0,), (20,), (4, 5)])
@pytest.mark.parametrize("dtype", ["int8", "uint64"])
def test_untake(row, taken, dtype):
    indices, rows = rng.integers(6, size=taken, dtype=dtype), floats(*taken, *row)
    expected = np.zeros((6, *row), "float32", order="F")
    for place in np.ndindex(taken):
        expected[indices[place]] += rows[place]
    assert_array_equal(rearranging.untake(rows, indices, expected), expected, strict=True)


WRITES = st.lists(st.tuples(st.integers(0, 1200), st.none() | st.integers(1, 9)), max_size=8)


def written(writes):
    """An ArrayList, and the Python list that it should equal."""
    items, plain = lists.empty(), []
    for position, x in writes:
        older, items = items, lists.write(items, np.array(position), x)
        assert list(older) == plain
        plain += [None] * (position + 1 - len(plain))
        plain[position] = x
    return items, plain


@given(WRITES, WRITES)
@settings(max_examples=30, derandomize=True, deadline=None)
def test_lists(first, second):
    (a, plain_a), (b, plain_b) = written(first), written(second)
    total = [None] * max(len(plain_a), len(plain_b))
    for position, x in [*enumerate(plain_a), *enumerate(plain_b)]:
        if x is not None:
            total[position] = (total[position] or 0) + x
    assert (list(a + b), list(a), list(b)) == (total, plain_a, plain_b)
