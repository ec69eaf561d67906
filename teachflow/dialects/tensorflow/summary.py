"""`tf.summary`: writes scalars, histograms and images for TensorBoard."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.mode import Stack
from teachflow.core.session import on_reset
from teachflow.core.tensor import Spec
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._scopes import scoped
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.files.tensorboard import EventFile, Kind, entry
from teachflow.ops.taps import call_python
from teachflow_kernels.arrays import Array, host_copy

_writers: Stack[tuple[EventFile, Any]] = Stack("summary_writers")  # each with its default step
on_reset.append(lambda: _writers.set(()))


class SummaryWriter:
    def __init__(self, file: EventFile) -> None:
        self._file = file

    @contextmanager
    def as_default(self, step: Any = None) -> Iterator[Self]:
        with _writers.pushed((self._file, step)):
            yield self

    def set_as_default(self, step: Any = None) -> None:
        _writers.push((self._file, step))

    def flush(self) -> None:
        """Each summary is in the file already."""

    close = flush


def create_file_writer(
    logdir: Any, max_queue: Any = None, flush_millis: Any = None, filename_suffix: str = ".v2"
) -> SummaryWriter:
    """`max_queue` and `flush_millis` are hints."""
    return SummaryWriter(EventFile(logdir, suffix=filename_suffix))


def scalar(name: str, data: Any, step: Any = None) -> Any:
    return _write("scalar", name, unwrap(data), step)


def histogram(name: str, data: Any, step: Any = None) -> Any:
    return _write("histogram", name, unwrap(data), step)


def image(name: str, data: Any, step: Any = None, max_outputs: int = 3) -> Any:
    """The first pictures of [batch, height, width, channels], side by side."""
    return _write("image", name, unwrap(data)[:max_outputs].transpose(0, 3, 1, 2), step)


def _write(kind: Kind, name: str, data: Any, step: Any) -> Any:
    """Whether there was a writer. A trace keeps the one that was the default when it was made."""
    if not _writers.get():
        return wrap(unwrap(False))
    (file, default), tag = _writers.get()[-1], scoped(name)
    if step is None and (step := default) is None:
        raise UsageError(f"The summary {name!r} needs a step.", "Pass step=, such as the epoch.")

    def write(value: Array, number: Array) -> list[Array]:
        file.write(int(number), [entry(kind, tag, host_copy(value))])
        return [np.array(True)]

    return wrap(*call_python(write, [data, unwrap(step)], [Spec((), np.dtype(bool))], kind))


def trace_on(graph: bool = True, profiler: bool = False, profiler_outdir: Any = None) -> None:
    note_quirk(
        "teachflow writes no graph or profile for TensorBoard. Use teachflow.show(function) and "
        "teachflow.profile()."
    )


def trace_export(name: str, step: Any = None, profiler_outdir: Any = None) -> None:
    trace_on()


__all__ = ["create_file_writer", "histogram", "image", "scalar", "trace_export", "trace_on"]
publish(globals())
