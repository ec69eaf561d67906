"""The Places that tests run on, besides the CPU."""

import pytest

import teachflow as flow
from teachflow.core.place import Place
from tests.support import strict_arrays


class StrictPlace(Place):
    xp = strict_arrays.xp

    def __repr__(self):
        return "StrictPlace"


def gpu_or_skip():
    try:
        return flow.CUDAPlace(0)
    except flow.TeachflowError:
        pytest.skip("needs an NVIDIA GPU and CuPy")
