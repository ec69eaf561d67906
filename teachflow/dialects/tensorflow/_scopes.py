"""The scopes that decide where a tensor lives, and what a variable is called."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from teachflow.core.errors import DeviceError, UsageError
from teachflow.core.grouping import within
from teachflow.core.mode import Stack
from teachflow.core.place import CPUPlace, CUDAPlace, Place, using
from teachflow.dialects.surface import note_quirk
from teachflow.graphs.trace import current_trace

_prefixes: Stack[str] = Stack("name_scopes")


def scoped(name: str) -> str:
    return _prefixes.innermost("") + name


@contextmanager
def name_scope(name: str) -> Iterator[str]:
    """Put this name before those of the variables made inside. The views show it as a layer."""
    if not isinstance(name, str):
        raise UsageError(f"A scope's name is a string, not {name!r:.40}.")
    prefix = name if name.endswith("/") or not name else f"{scoped(name)}/"
    with _prefixes.pushed(prefix), within(layer=prefix.rstrip("/")):
        yield prefix


@contextmanager
def device(device_name: str | None) -> Iterator[None]:
    """Make tensors, and compute with them, on "/CPU:0" or "/GPU:0"."""
    found = re.search(r"(?:^|[/:])(CPU|GPU)(?::(\d+))?$", str(device_name), re.IGNORECASE)
    if found:
        place = CPUPlace() if found[1].upper() == "CPU" else _gpu(int(found[2] or 0))
    elif device_name:
        raise UsageError(f"There is no device {device_name!r}.", 'Use "/CPU:0" or "/GPU:0".')
    with using(place) if found else nullcontext():
        if found and isinstance(place, CUDAPlace) and (trace := current_trace()):
            trace.place = place  # a graph runs on one device
        yield


def _gpu(number: int) -> Place:
    try:
        return CUDAPlace(number)
    except DeviceError:
        note_quirk(f"There is no GPU {number} here. Like TensorFlow, teachflow uses the CPU.")
        return CPUPlace()
