"""What teachflow remembers between cells: names, random streams, and dialects' defaults."""

import random
import sys
from collections import Counter
from collections.abc import Callable
from weakref import WeakSet

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.journal import about_to_change, change, name_counters
from teachflow_kernels.creation import Stream

default_stream = Stream()
loaded_streams: WeakSet[Stream] = WeakSet()  # its copies in loaded Programs; `seed` seeds them
on_reset: list[Callable[[], object]] = []  # each dialect adds its own
on_seed: list[Callable[[int | None], object]] = []  # for those with streams of their own
_name_counts: Counter[str] = Counter()
name_counters.append(lambda: _name_counts)
_seed: int | None = None


def unique_name(stem: str) -> str:
    _name_counts[stem] += 1
    return f"{stem}_{_name_counts[stem] - 1}"


def seed(n: int) -> None:
    """Make random numbers repeat: those of every dialect, and Python's and NumPy's own."""
    if not isinstance(n, int | np.integer) or not 0 <= n < 2**32:
        raise UsageError(f"A seed is a whole number from 0 to 2**32 - 1, not {n!r}.")
    change(sys.modules[__name__], _seed=int(n))
    for stream in (default_stream, *loaded_streams):
        about_to_change(stream, "state")
        stream.restart(_seed)
    random.seed(_seed)  # readers shuffle with it
    np.random.seed(_seed)
    for callback in on_seed:
        callback(_seed)


def last_seed() -> int | None:
    return _seed


def reset() -> None:
    """Start afresh: empty default programs and scope, new names, and the last seed again."""
    _name_counts.clear()
    if _seed is None:
        for restart in (default_stream.restart, *on_seed):
            restart(None)
    else:
        seed(_seed)
    for callback in on_reset:
        callback()
