"""Pickles give back arrays and plain containers, and nothing else."""

import os
import pickle
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from numpy.testing import assert_array_equal, assert_equal

from teachflow.files import pickles
from teachflow.files.reading import FileError, parsing
from tests.support.damage import damaged, seeded
from tests.support.refusals import refused

ARRAYS = npst.arrays(
    npst.boolean_dtypes() | npst.integer_dtypes() | npst.floating_dtypes(),
    npst.array_shapes(min_dims=0, min_side=0),
)


def loads(content):
    with parsing(Path("net.pdparams"), "a pickle of arrays"):
        return pickles.loads(content)


class Calls:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


@seeded()
@given(ARRAYS, st.booleans(), st.integers(2, 5))
def test_we_and_numpy_read_each_other(array, transposed, protocol):
    array = array.T if transposed else array
    state = OrderedDict(w=array, more=[(1, 2.5, "字"), None, np.float32(3)])
    ours = pickles.dumps(state)
    assert b"_core" not in ours  # NumPy 1 has no such module
    for result in (loads(ours), pickle.loads(ours), loads(pickle.dumps(state, protocol))):
        assert_equal(result["more"], state["more"])
        assert_array_equal(result["w"], array)
        assert (result["w"].shape, result["w"].dtype.name) == (array.shape, array.dtype.name)


def test_no_function_is_called(tmp_path):
    with refused("net.pdparams", "mkdir"):
        loads(pickle.dumps({"w": Calls(os.mkdir, (str(tmp_path / "ran"),))}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content",
    [
        pickle.dumps(np.array([{}], object)),
        pickle.dumps({1, 2}),
        pickle.dumps(np.dtype),
        pickle.dumps(Calls(np.ndarray, ((2**40,),))),
        pickle.dumps(Calls(np.ndarray, ((0,),), (1, (2**40,), np.dtype("f4"), False, b"1234"))),
        b"\x80\x04\x8e" + (2**40).to_bytes(8, "little") + b"1234.",  # that many bytes
        b"\x80\x02Nr\xff\xff\xff\x7f.",  # remember None at that position
    ],
)
def test_other_things_and_false_sizes_are_refused(content):
    with refused("net.pdparams") as caught:
        loads(content)
    assert "MemoryError" not in str(caught.value)


def test_what_could_not_be_loaded_is_not_saved():
    with refused("Path", "cannot be saved"):
        pickles.dumps({"w": [Path()]})


@seeded(300)
@given(damaged(pickles.dumps({"w": np.eye(2), "names": {"w": "linear_0.w_0"}})))
def test_damage_is_refused_or_leaves_plain_data(content):
    with suppress(FileError):
        value = loads(content)
        assert_equal(loads(pickles.dumps(value)), value)
