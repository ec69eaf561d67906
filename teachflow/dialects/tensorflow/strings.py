"""`tf.strings`: enough to read lines of text in a pipeline. Strings are bytes, as in TensorFlow."""

import re
from collections.abc import Callable
from typing import Any

from teachflow.core.arguments import one_of
from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._tensor import operation, unwrap, wrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, float32, int32, string
from teachflow.dialects.tensorflow.errors import InvalidArgumentError, invalid
from teachflow.ops import text
from teachflow.ops.taps import call_python
from teachflow_kernels.text import unpack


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

    return _each(lambda word: number(word, dtype), dtype, input)


def number(word: bytes, dtype: Any) -> Any:
    try:
        if b"_" not in word:  # which only Python would allow
            return dtype.type(float(word) if dtype.kind == "f" else int(word))
    except (ValueError, OverflowError):
        pass
    raise InvalidArgumentError(
        f"{word!r:.60} is no {dtype}.", "Skip any heading, and check the separator."
    )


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


@operation
def strip(input: Any) -> Tensor:
    return _each(bytes.strip, string, input)


@operation
def regex_replace(input: Any, pattern: Any, rewrite: Any, replace_global: bool = True) -> Tensor:
    """With each match replaced, or only the first. The pattern is read by Python's `re`."""
    source, new = _constant(pattern).decode(), _constant(rewrite).decode().replace("\\0", "\\g<0>")
    try:
        if re.search(r"\[:\^?[a-z]+:\]", source):
            raise re.error("teachflow has no classes such as [:punct:]")
        expression = re.compile(source, re.ASCII)
    except re.error as error:
        raise InvalidArgumentError(f"The pattern {source!r:.60} cannot be used: {error}.") from None

    def replaced(word: bytes) -> bytes:
        before = word.decode(errors="surrogateescape")
        return expression.sub(new, before, int(not replace_global)).encode(errors="surrogateescape")

    return _each(replaced, string, input)


def _each(function: Callable[..., Any], dtype: Any, *inputs: Any) -> Tensor:
    return text.each_string(*map(strings_of, inputs), function=function, dtype=core_dtype(dtype))


def strings_of(value: Any) -> Tensor:
    x = unwrap(value, string)
    if x.dtype != string._core:
        raise WrongTypeError(f"It needs strings, not {x.dtype}.")
    return x


def from_string(
    function: Callable[[bytes], list[Any]], value: Any, specs: list[Spec], title: str
) -> list[Tensor]:
    """The arrays that a Python function makes of one string, on each run."""
    x = strings_of(value)
    if x.shape:
        raise invalid(f"{title} takes one string, not shape {x.shape}.", "Map before you batch.")
    return call_python(lambda array: function(unpack(array).item()), [x], specs, title)


def _constant(value: Any) -> bytes:
    return bytes(wrap(unwrap(value, string)).numpy())


__all__ = ["join", "length", "lower", "regex_replace", "split", "strip", "to_number"]
publish(globals())
