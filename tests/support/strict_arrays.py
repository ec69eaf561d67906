"""A stand-in for CuPy that computes with NumPy, and is as strict as a GPU about where data lives.

Its arrays are no ndarrays, never turn into one unasked, and do not mix with one.
`with counting() as transfers:` counts what crosses between the host and the "device".
There is one such device, and its memory runs out at `pool.set_limit(size)`.
Where CuPy is known to answer otherwise than NumPy, so does this: see `_AS_IN_CUPY`.
"""

import math
import sys
import weakref
from collections import Counter
from contextlib import contextmanager, nullcontext
from types import ModuleType, SimpleNamespace

import numpy as np

_NAME = "strict_device"
_transfers = Counter()
_SIZED_BY_VALUES = {"argwhere", "bincount", "flatnonzero", "nonzero", "unique"}


@contextmanager
def counting():
    """`to_device` and `to_host` count copies. `waits` counts peeks, such as `if array:`."""
    counted, before = Counter(), _transfers.copy()
    yield counted
    counted.update(_transfers - before)


class _Pool:
    """Like CuPy's, except that it weighs only the arrays that are made while it has a limit."""

    def __init__(self):
        self._limit, self._sizes, self.cached_bytes = 0, {}, 0

    def free_all_blocks(self):
        self.cached_bytes = 0

    def set_limit(self, size):
        self._limit = size

    def used_bytes(self):
        return sum(self._sizes.values())

    def hold(self, data):
        if not self._limit or data.base is not None or id(data) in self._sizes:
            return
        if self.used_bytes() + self.cached_bytes + data.nbytes > self._limit:
            raise MemoryError(f"Out of memory allocating {data.nbytes:,} bytes.")
        self._sizes[id(data)] = data.nbytes
        weakref.finalize(data, self._sizes.pop, id(data))


class _Device(nullcontext):
    def __init__(self, number=0):
        super().__init__()
        self.id = number

    def use(self):
        """There is only one to use."""

    def synchronize(self):
        _transfers["waits"] += 1


pool = _Pool()


class StrictArray:
    __module__ = _NAME  # kernels find their array module by this
    __array_ufunc__ = None
    __hash__ = None
    device = _Device()

    def __init__(self, data):
        self._data = np.asarray(data)
        if self._data.dtype.kind not in "biuf":
            raise TypeError(f"a device holds only numbers, not {self._data.dtype}")
        pool.hold(self._data)

    def __array__(self, dtype=None, copy=None):
        raise TypeError("a device array was converted to NumPy implicitly")

    def get(self):
        _transfers["to_host"] += 1
        return self._data.copy()

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return _adapted(getattr(self._data, name))

    def __len__(self):
        return len(self._data)

    def __iter__(self):
        return map(StrictArray, self._data)

    def __getitem__(self, key):
        return StrictArray(self._data[_index(key)])

    def __setitem__(self, key, value):
        key, value = _index(key), _unwrapped(value)
        if not any(np.ndim(item) for item in (key if type(key) is tuple else [key])):
            self._data[key] = value
            return
        # Of several writes to one element, any may win on a GPU. Here the first does.
        places = np.arange(self._data.size).reshape(self._data.shape)[key]
        values = np.empty(places.shape, self._data.dtype)
        values[...] = value
        self._data.flat[places.ravel()[::-1]] = values.ravel()[::-1]

    def astype(self, dtype, **options):
        data = self._data
        if data.dtype.kind == "f" and np.dtype(dtype).kind in "iu" and np.dtype(dtype).itemsize < 4:
            data = np.clip(data.astype("float64"), np.iinfo(dtype).min, np.iinfo(dtype).max)
        return StrictArray(data.astype(dtype, **options))

    def __format__(self, style):
        _transfers["waits"] += 1
        return format(self._data, style)


def _are_floats(x, y):
    return np.result_type(x, y).kind == "f"


def _differences_of_one_sum(x, starts, axis=0):
    sums = np.insert(np.cumsum(x, axis), 0, 0, axis)
    return np.diff(sums.take([*starts, x.shape[axis]], axis), axis=axis)


_AS_IN_CUPY = {
    "__floordiv__": lambda x, y: np.floor(x / y) if _are_floats(x, y) else x // y,
    "__mod__": lambda x, y: x - np.floor(x / y) * y if _are_floats(x, y) else x % y,
    "__pow__": lambda x, y: x**y if _are_floats(x, y) else x ** np.abs(y).astype(x.dtype),
    "reduceat": _differences_of_one_sum,
}


def _operator(name):
    if name in _AS_IN_CUPY:
        return lambda self, other: _adapted(_AS_IN_CUPY[name])(self, other)
    return lambda self, *others: _adapted(getattr(self._data, name))(*others)


def _peek(name):
    def method(self):
        _transfers["waits"] += 1
        return getattr(self._data, name)()

    return method


for _stem in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or"]:
    for _side in ["", "r", "i"]:
        setattr(StrictArray, f"__{_side}{_stem}__", _operator(f"__{_side}{_stem}__"))
for _stem in ["lt", "le", "gt", "ge", "eq", "ne", "xor", "ixor", "neg", "abs", "invert"]:
    setattr(StrictArray, f"__{_stem}__", _operator(f"__{_stem}__"))
for _method in ["__bool__", "__int__", "__float__", "item", "tolist"]:
    setattr(StrictArray, _method, _peek(_method))


def _index(key):
    """CuPy accepts an index from the host, and copies it. A mask's result has to be waited for."""
    if isinstance(key, tuple):
        return tuple(map(_index, key))
    if isinstance(key, np.ndarray | list):
        _transfers["to_device"] += 1
        return key
    if isinstance(key, StrictArray) and key.dtype == bool:
        _transfers["waits"] += 1
    return _unwrapped(key)


def _unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a NumPy array was mixed with device arrays")
    if type(value) in (list, tuple):
        return type(value)(map(_unwrapped, value))
    return value._data if isinstance(value, StrictArray) else value


def _adapted(value):
    """Anything of NumPy's, as the device offers it. Even one number stays on the device."""
    if isinstance(value, np.ndarray | np.generic):
        return StrictArray(value)
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_adapted, value))
    if isinstance(value, ModuleType | np.random.Generator):
        return _Proxy(value)
    return _Proxy(value) if callable(value) and not isinstance(value, type) else value


class _Proxy:
    def __init__(self, original):
        self._original = original

    def __getattr__(self, name):
        return _adapted(_AS_IN_CUPY.get(name) or getattr(self._original, name))

    def __call__(self, *arguments, **keywords):
        if getattr(self._original, "__name__", "") in _SIZED_BY_VALUES:
            _transfers["waits"] += 1
        keywords = {name: _unwrapped(value) for name, value in keywords.items()}
        return _adapted(self._original(*_unwrapped(arguments), **keywords))


def _asarray(value, dtype=None):
    if isinstance(value, StrictArray):
        return StrictArray(np.asarray(value._data, dtype))
    _transfers["to_device"] += 1
    return StrictArray(np.array(value, dtype))


xp = sys.modules[_NAME] = ModuleType(_NAME)
xp.ndarray, xp.asarray = StrictArray, _asarray
xp.array = lambda value, dtype=None: _asarray(value, dtype).copy()
xp.cuda = SimpleNamespace(Device=_Device, runtime=SimpleNamespace(getDeviceCount=lambda: 1))
xp.get_default_memory_pool = lambda: pool
special = sys.modules[f"{_NAME}x.scipy.special"] = ModuleType("special")
special.erf = _adapted(np.vectorize(math.erf, otypes=[float]))
xp.__getattr__ = lambda name: _adapted(getattr(np, name))
