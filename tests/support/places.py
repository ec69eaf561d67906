"""The Places that tests run on, besides the CPU."""

import sys

import pytest

import teachflow as flow
from teachflow.core.place import Place
from tests.support import strict_arrays


class StrictPlace(Place):
    xp = strict_arrays.xp

    def __repr__(self):
        return "StrictPlace"


def pretend_gpu(monkeypatch):
    """Serve `import cupy` with the stand-in, so that CUDAPlace and all that asks for it work."""
    monkeypatch.setitem(sys.modules, "cupy", strict_arrays.xp)
    monkeypatch.setattr(flow.CUDAPlace, "_in_use", None)
    return flow.CUDAPlace(0)


def gpu_or_skip():
    try:
        return flow.CUDAPlace(0)
    except flow.TeachflowError:
        pytest.skip("needs an NVIDIA GPU and CuPy")
