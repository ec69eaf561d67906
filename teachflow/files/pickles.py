"""Opens a pickle of arrays safely, although a pickle may call any function that it names.

Here it can name only the few that arrays are pickled with, and even for those it gets stand-ins
that just note their arguments. We then make the arrays ourselves, with `Cursor`'s checks.
"""

import io
import pickle
import pickletools
import re
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.files.reading import Cursor

_PLAIN = (type(None), bool, int, float, str, bytes)
_INTEGERS = re.compile(rb"(?:K.|M..|J....)*+", re.DOTALL)  # a run of the opcodes for small ones


def dumps(value: Any) -> bytes:
    """A pickle of arrays and plain containers that `loads`, and any version of NumPy, can read."""
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=2).dump(_storable(value))
    return buffer.getvalue()


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_storable, value))
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return np.asarray(value)
    plain = value.item() if isinstance(value, np.generic) else value
    if type(plain) not in _PLAIN:
        raise WrongTypeError(
            f"This {type(value).__name__} cannot be saved, since loading it would run code.",
            "Save arrays of numbers, plain numbers and strings, in dicts and lists.",
        )
    return plain


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is not np.ndarray:
            return NotImplemented
        # NumPy 2 would name a function in `numpy._core`, a module that NumPy 1 lacks.
        return np.ndarray, ((0,),), value.__reduce__()[2]


def loads(data: bytes, of_objects: bool = False) -> Any:
    """The arrays and plain containers in a pickle. Call it inside `parsing`.

    `of_objects` says that the whole is one row of objects, which comes back as a list.
    """
    # A dry run: the real one allocates whatever lengths and memo positions the file claims.
    stream = io.BytesIO(data)
    for opcode, argument, _ in pickletools.genops(stream):
        if integers := _INTEGERS.match(data, stream.tell()):  # a corpus has millions
            stream.seek(integers.end())
        if (opcode.name.endswith("PUT") or opcode.name == "FRAME") and argument > len(data):  # type: ignore[operator]
            raise ValueError("it claims more than it holds")
        if opcode.name.startswith("EXT"):
            raise ValueError("it asks to run a registered function")
    value = _Unpickler(io.BytesIO(data), encoding="latin1").load()
    if of_objects and (value := value.objects) is None:
        raise ValueError("it holds no row of objects")
    return _finished(value, {})


class _DType:
    def __init__(self, code: str, *flags: Any) -> None:
        self.code, self.byte_order = code, "<"

    def __setstate__(self, state: Any) -> None:
        self.byte_order = state[1]


class _Array:
    def __init__(self, *placeholder: Any) -> None:
        self.value: Any = None
        self.objects: list[Any] | None = None

    def __setstate__(self, state: Any) -> None:
        _, shape, dtype, by_columns, data = state
        if dtype.code in ("O4", "O8") and isinstance(data, list) and shape == (len(data),):
            self.objects = data  # such as sentences of different lengths
        else:
            self.value = _from_bytes(data, dtype, shape, "F" if by_columns else "C")


def _from_bytes(data: Any, dtype: _DType, shape: tuple[int, ...], order: str = "C") -> Any:
    cursor = Cursor(data.encode("latin1") if isinstance(data, str) else data)  # Python 2 wrote str
    array = cursor.array(dtype.code, shape[::-1] if order == "F" else shape)
    cursor.finish()
    array = array.byteswap() if dtype.byte_order == ">" else array
    return array.T if order == "F" else array


_STAND_INS: dict[str, Callable[..., Any]] = {
    "numpy.dtype": _DType,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": lambda dtype, data: _from_bytes(data, dtype, ())[()],
    "numpy.core.numeric._frombuffer": _from_bytes,
    "collections.OrderedDict": OrderedDict,
    # These two are how protocol 2 spells bytes.
    "_codecs.encode": lambda text, encoding: text.encode("latin1"),
    "__builtin__.bytes": lambda: b"",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        stand_in = _STAND_INS.get(f"{module}.{name}".replace("numpy._core", "numpy.core"))
        if stand_in is None:
            raise ValueError(f"it asks to run {module}.{name}, and only arrays are admitted")
        return lambda *arguments: stand_in(*arguments)  # a new one: a pickle can set attributes


def _finished(value: Any, done: dict[int, Any]) -> Any:
    """With arrays for the stand-ins. `done` keeps a list that is used twice from doubling work."""
    if isinstance(value, (*_PLAIN, np.ndarray, np.generic)):
        return value
    if isinstance(value, _Array) and value.value is not None:
        return value.value
    if id(value) not in done:
        if isinstance(value, dict):
            pairs = dict.items(value)
            done[id(value)] = {_finished(k, done): _finished(v, done) for k, v in pairs}
        elif isinstance(value, list | tuple):
            done[id(value)] = type(value)(
                x if type(x) is int else _finished(x, done) for x in value
            )
        else:
            raise ValueError("it holds something other than arrays and plain containers")
    return done[id(value)]
