"""Decorators that make new readers of old. A reader is a function that starts an epoch."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.data import stages
from teachflow.data.pipeline import Stage, function_name
from teachflow.data.shuffling import BlockShuffle
from teachflow.dialects.paddle._names import publish

__all__ = [
    "ComposeNotAligned", "batch", "buffered", "cache", "chain", "compose", "firstn", "map_readers",
    "shuffle", "xmap_readers",
]  # fmt: skip

Reader = Callable[[], Iterable[Any]]


class ComposeNotAligned(UsageError):
    """Readers that were composed differ in length."""


class _Pipeline:
    """A reader whose stages the next decorator can build on, and `show` can draw."""

    def __init__(self, stage: Stage, title: str = "") -> None:
        self._stage = stage.titled(title or stage.title)

    def __call__(self) -> Iterator[Any]:
        return iter(self._stage)

    def _describe_(self) -> Stage:
        return self._stage

    def __repr__(self) -> str:
        return f"<reader {self._stage.title}>"


def batch(reader: Reader, batch_size: int, drop_last: bool = False) -> Reader:
    """Lists of `batch_size` samples. The last may be shorter, unless it is dropped."""
    stage = stages.Batch(_stage(reader), _positive("batch_size", batch_size), drop_last)
    return _Pipeline(stage, f"batch({stage.size}, drop_last)" if drop_last else "")


def shuffle(reader: Reader, buf_size: int) -> Reader:
    """Fill a buffer, shuffle it, empty it, and go on. Samples never leave their own buffer."""
    return _Pipeline(BlockShuffle(_stage(reader), _positive("buf_size", buf_size)))


def map_readers(func: Callable[..., Any], *readers: Reader) -> Reader:
    """`func` of one sample from each reader."""
    if len(readers) == 1:
        stage = stages.Map(_stage(readers[0]), func)
    else:
        stage = stages.Map(stages.Zip(*map(_stage, readers)), lambda row: func(*row))
    return _Pipeline(stage.running(func), f"map_readers({function_name(func)})")


def xmap_readers(
    mapper: Callable[[Any], Any],
    reader: Reader,
    process_num: int,
    buffer_size: int,
    order: bool = False,
) -> Reader:
    """`mapper` of each sample. The other arguments are hints: it works alone, and in order."""
    return _Pipeline(stages.Map(_stage(reader), mapper), f"xmap_readers({function_name(mapper)})")


def compose(*readers: Reader, check_alignment: bool = True) -> Reader:
    """One flat tuple from a sample of each reader."""

    def flat(row: list[Any]) -> tuple[Any, ...]:
        return sum((item if isinstance(item, tuple) else (item,) for item in row), ())

    def not_aligned() -> Exception:
        return ComposeNotAligned(
            "The composed readers differ in length.",
            "Pass check_alignment=False to stop with the shortest.",
        )

    uneven = not_aligned if check_alignment else None
    return _Pipeline(stages.Zip(*map(_stage, readers), join=flat, uneven=uneven), "compose")


def chain(*readers: Reader) -> Reader:
    """All samples of the first reader, then all of the next."""
    return _Pipeline(stages.Chain(*map(_stage, readers)))


def firstn(reader: Reader, n: int) -> Reader:
    """The first `n` samples."""
    return _Pipeline(stages.Slice(_stage(reader), stop=n), f"firstn({n})")


def buffered(reader: Reader, size: int) -> Reader:
    """The same samples. Reading ahead is a hint, which changes none of them."""
    return _Pipeline(stages.Prefetch(_stage(reader)), f"buffered({size})")


def cache(reader: Reader) -> Reader:
    """The same samples, read once and then kept in memory."""
    return _Pipeline(stages.Cache(_stage(reader), at_once=True), "cache")


def _stage(reader: Any) -> Stage:
    if isinstance(reader, _Pipeline):
        return reader._stage
    if not callable(reader):
        raise WrongTypeError(
            f"A reader is a function that yields samples, not a {type(reader).__name__}.",
            "Pass the function itself, without calling it, or write lambda: iter(samples).",
        )
    return stages.Source(f"reader {function_name(reader)}", reader)


def _positive(name: str, size: Any) -> int:
    if int(size) <= 0:
        raise UsageError(f"{name} must be 1 or more, but is {size}.")
    return int(size)


publish(globals())
