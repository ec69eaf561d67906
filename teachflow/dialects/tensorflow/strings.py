"""`tf.strings`: enough to read lines of text in a pipeline. Strings are bytes, as in TensorFlow."""

from collections.abc import Callable
from typing import Any

from teachflow.core.arguments import one_of
from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._tensor import operation, unwrap, wrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, float32, int32, string
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow.ops import text


@operation
def split(input: Any, sep: Any = None, maxsplit: int = -1) -> Tensor:
    """The parts of one string between each `sep`, or between runs of white space."""
    separator = None if sep is None else _constant(sep)
    return text.split(unwrap(input), separator=separator or None, most=maxsplit)


@operation
def to_number(input: Any, out_type: Any = float32) -> Tensor:
    """The number that each string spells."""
    dtype = core_dtype(out_type)
    if dtype.kind not in "iuf":
        raise WrongTypeError(f"to_number makes floats or integers, not {out_type!r}.")

    def read(word: bytes) -> Any:
        try:
            if b"_" not in word:  # which only Python would allow
                return dtype.type(float(word) if dtype.kind == "f" else int(word))
        except (ValueError, OverflowError):
            pass
        raise InvalidArgumentError(
            f"{word!r:.60} is no {dtype}.", "Skip any heading, and check the separator."
        )

    return _each(read, dtype, input)


@operation
def length(input: Any, unit: str = "BYTE") -> Tensor:
    """The number of bytes in each string, or with "UTF8_CHAR" of characters."""
    one_of("unit", unit, ["BYTE", "UTF8_CHAR"])
    return _each(len if unit == "BYTE" else lambda word: len(word.decode()), int32, input)


@operation
def lower(input: Any) -> Tensor:
    """With A to Z made small."""
    return _each(bytes.lower, string, input)


@operation
def join(inputs: Any, separator: str = "") -> Tensor:
    """The strings at each position of the tensors, as one."""
    between = _constant(separator)
    return _each(lambda *words: between.join(words), string, *inputs)


def _each(function: Callable[..., Any], dtype: Any, *inputs: Any) -> Tensor:
    texts = [unwrap(x, string) for x in inputs]
    for x in texts:
        if x.dtype != string._core:
            raise WrongTypeError(f"tf.strings needs strings, not {x.dtype}.")
    return text.each_string(*texts, function=function, dtype=core_dtype(dtype))


def _constant(value: Any) -> bytes:
    return bytes(wrap(unwrap(value, string)).numpy())


__all__ = ["join", "length", "lower", "split", "to_number"]
publish(globals())
