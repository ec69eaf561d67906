"""What is a reader? A function that starts a pass over the samples. These make new ones of old."""

import functools
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from teachflow.core.errors import DTypeError, UsageError
from teachflow.dialects.paddle._names import publish

__all__ = [
    "ComposeNotAligned", "batch", "buffered", "cache", "chain", "compose", "firstn", "map_readers",
    "shuffle", "xmap_readers",
]  # fmt: skip

Reader = Callable[[], Iterable[Any]]


class ComposeNotAligned(UsageError):
    """Readers that were composed differ in length."""


def batch(reader: Reader, batch_size: int, drop_last: bool = False) -> Reader:
    """Lists of `batch_size` samples. The last may be shorter, unless it is dropped."""
    _check(reader)
    size = _positive("batch_size", batch_size)
    return lambda: (part for part in _parts(reader, size) if len(part) == size or not drop_last)


def shuffle(reader: Reader, buf_size: int) -> Reader:
    """Fill a buffer, shuffle it, empty it, and go on. Samples never leave their own buffer."""
    _check(reader)
    size = _positive("buf_size", buf_size)

    def shuffled() -> Iterator[Any]:
        for buffer in _parts(reader, size):
            random.shuffle(buffer)
            yield from buffer

    return shuffled


def map_readers(func: Callable[..., Any], *readers: Reader) -> Reader:
    """`func` of one sample from each reader."""
    _check(*readers)
    return lambda: map(func, *(reader() for reader in readers))


def xmap_readers(
    mapper: Callable[[Any], Any],
    reader: Reader,
    process_num: int,
    buffer_size: int,
    order: bool = False,
) -> Reader:
    """`mapper` of each sample. The other arguments are hints: it works alone, and in order."""
    return map_readers(mapper, reader)


def compose(*readers: Reader, check_alignment: bool = True) -> Reader:
    """One flat tuple from a sample of each reader."""
    _check(*readers)
    ended = object()

    def composed() -> Iterator[tuple[Any, ...]]:
        for row in itertools.zip_longest(*(reader() for reader in readers), fillvalue=ended):
            if any(sample is ended for sample in row):
                if check_alignment:
                    raise ComposeNotAligned(
                        "The composed readers differ in length.",
                        "Pass check_alignment=False to stop with the shortest.",
                    )
                return
            yield sum((item if isinstance(item, tuple) else (item,) for item in row), ())

    return composed


def chain(*readers: Reader) -> Reader:
    """All samples of the first reader, then all of the next."""
    _check(*readers)
    return lambda: (sample for reader in readers for sample in reader())


def firstn(reader: Reader, n: int) -> Reader:
    """The first `n` samples."""
    _check(reader)
    return lambda: itertools.islice(reader(), n)


def buffered(reader: Reader, size: int) -> Reader:
    """The same samples. Reading ahead is a hint, which changes none of them."""
    return chain(reader)


def cache(reader: Reader) -> Reader:
    """The same samples, read once and then kept in memory."""
    _check(reader)
    samples = functools.cache(lambda: tuple(reader()))
    return lambda: iter(samples())


def _parts(reader: Reader, size: int) -> Iterator[list[Any]]:
    samples = iter(reader())
    while part := list(itertools.islice(samples, size)):
        yield part


def _positive(name: str, size: Any) -> int:
    if int(size) <= 0:
        raise UsageError(f"{name} must be 1 or more, but is {size}.")
    return int(size)


def _check(*readers: Any) -> None:
    for reader in readers:
        if not callable(reader):
            raise DTypeError(
                f"A reader is a function that yields samples, not a {type(reader).__name__}.",
                "Pass the function itself, without calling it, or write lambda: iter(samples).",
            )


publish(globals())
