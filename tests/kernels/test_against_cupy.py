"""Does CuPy have every name and keyword that the kernels use? Asking it takes no GPU."""

import ast
import inspect
import re
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import teachflow_kernels
from teachflow.core.errors import out_of_memory

KERNEL_FILES = sorted(Path(teachflow_kernels.__file__).parent.rglob("*.py"))
# CuPy has these methods on every ufunc, but they raise on all except the ones listed.
UFUNCS_WITH = {
    "reduce": {"add", "multiply"},
    "accumulate": {"add", "multiply"},
    "reduceat": {"add"},
    "at": {"add", "subtract", "maximum", "minimum", "bitwise_and", "bitwise_or", "bitwise_xor"},
}
# These functions collect their keywords with **, so their signatures tell nothing.
KEYWORDS_OF = {"einsum": {"dtype", "optimize"}, "pad": {"mode", "constant_values"}}


@pytest.fixture(scope="module")
def cupy():
    return pytest.importorskip("cupy", reason="needs CuPy: uv sync --extra cuda13")


def path_from_xp(node):
    """["add", "at"] for `xp.add.at` or `array_module(x).add.at`, and None for anything else."""
    if isinstance(node, ast.Attribute):
        path = path_from_xp(node.value)
        return None if path is None else [*path, node.attr]
    return [] if re.fullmatch(r"xp|array_module\([^()]*\)", ast.unparse(node)) else None


def counterpart(node, cupy):
    """What this attribute is in CuPy, or None if it has nothing to do with arrays."""
    if path := path_from_xp(node):
        if len(path) == 2 and path[0] not in UFUNCS_WITH.get(path[1], path):
            raise AttributeError(f"{'.'.join(path)} is not implemented")
        return reduce(getattr, path, cupy)
    if isinstance(node.value, ast.Name) and node.value.id in ("np", "math", "self"):
        return None
    if node.attr == "bit_generator":  # only an instance has it, so it has a test of its own
        return None
    for ours, theirs in [(np.ndarray, cupy.ndarray), (np.random.Generator, cupy.random.Generator)]:
        if hasattr(ours, node.attr):
            return getattr(theirs, node.attr)
    return None


def keywords_of(function, name):
    if name in KEYWORDS_OF:
        return KEYWORDS_OF[name]
    try:
        return set(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # compiled, with its signature at the top of its docstring
        return set(re.findall(r"\w+", function.__doc__.partition("\n")[0]))


def problems(source, cupy):
    tree, found = ast.parse(source), []
    calls = {node.func: node for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Attribute):
            continue
        try:
            function = counterpart(node, cupy)
        except AttributeError:
            found.append(f"line {node.lineno}: CuPy lacks {ast.unparse(node)}")
            continue
        for keyword in calls[node].keywords if function and node in calls else []:
            if keyword.arg and keyword.arg not in keywords_of(function, node.attr):
                found.append(f"line {node.lineno}: CuPy's {node.attr} lacks {keyword.arg}=")
    return found


@pytest.mark.parametrize("path", KERNEL_FILES, ids=lambda path: path.name)
def test_kernels_use_only_what_cupy_has(path, cupy):
    assert problems(path.read_text(encoding="utf-8"), cupy) == []


@pytest.mark.parametrize(
    "path",
    ["cuda.Device.use", "cuda.Device.synchronize", "cuda.Device.__enter__", "cuda.Device.id",
     "cuda.runtime.getDeviceCount", "get_default_memory_pool", "cuda.MemoryPool.set_limit",
     "cuda.MemoryPool.used_bytes", "ndarray.device", "ndarray.get"],
)  # fmt: skip
def test_cupy_has_what_the_stand_in_pretends(path, cupy):
    assert reduce(getattr, path.split("."), cupy)


def test_cupyx_has_erf(cupy):
    assert "f->f" in import_module("cupyx.scipy.special").erf.types


def test_cupys_errors_are_of_the_kinds_that_are_caught(cupy):
    assert issubclass(cupy.cuda.runtime.CUDARuntimeError, RuntimeError)
    refusal = out_of_memory(cupy.cuda.memory.OutOfMemoryError(4096, 0))
    assert "Out of memory allocating 4,096 bytes" in refusal.problem
    assert issubclass(cupy.cuda.memory.OutOfMemoryError, MemoryError)


@pytest.mark.parametrize(
    "source",
    [
        "xp.errstate(all='ignore')",
        "array_module(x).unstack(x)",
        "xp.maximum.reduce(x)",
        "xp.multiply.at(x, i, y)",
        "xp.add(x, y, where=mask)",
        "x.max(axis=0, initial=0)",
        "xp.einsum('ij->i', x, out=y)",
        "xp.take(x, i, mode='clip')",
        "xp.argsort(x, stable=True)",
        "xp.lib.stride_tricks.as_strided(x, writeable=False)",
        "x.setflags(write=False)",
        "stream.generator(xp).normal(size=3)",
    ],
)
def test_the_check_catches_what_only_numpy_has(source, cupy):
    assert problems(source, cupy)


def test_cupy_keeps_a_generators_state_where_a_stream_looks_for_it(cupy):
    array = SimpleNamespace(data=SimpleNamespace(ptr=7))
    bits = SimpleNamespace(_check_device=lambda: None, _state=array)
    assert cupy.random.Generator(bits).bit_generator is bits
    assert cupy.random.XORWOW.state(bits) == 7
