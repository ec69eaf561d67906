"""Picks the stream of random numbers for a call, which two seeds name.

The first seed is the global one. The second is the call's own, or else is chosen for it.
"""

import operator
import random
import sys
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from teachflow.core import session
from teachflow.core.errors import WrongTypeError
from teachflow.core.journal import about_to_change, change
from teachflow.core.program import Block, current_block
from teachflow_kernels.creation import Stream
from teachflow_kernels.philox import Philox

_M = 2**31 - 1
_DEFAULT_GLOBAL_SEED = 87654321


@dataclass
class _Trace:
    seed: int | None
    calls: int = 0


@dataclass
class _State:
    seed: int | None = None
    chooser: random.Random = field(default_factory=random.Random)
    streams: dict[Any, Philox] = field(default_factory=dict)  # of eager calls with a seed

    @property
    def choices(self) -> Any:
        return self.chooser.getstate()

    @choices.setter
    def choices(self, state: Any) -> None:
        self.chooser.setstate(state)


_state = _State()
_traces: WeakKeyDictionary[Block, _Trace] = WeakKeyDictionary()
_traced_streams: WeakSet[Philox] = WeakSet()
keras_stream = Stream()  # of its own, so that a model's first values leave tf.random's as they are


def set_seed(seed: int | None) -> None:
    """Make the random numbers that follow the same on every run."""
    seed = _whole(seed)
    if block := current_block():
        _trace_of(block).seed = seed
        return
    change(sys.modules[__name__], _state=_State(seed, random.Random(seed)))
    for stream in _traced_streams:
        change(stream, state=0)
    about_to_change(keras_stream, "state")
    keras_stream.restart(None if seed is None else seed % _M)


def seed_pair(seed: int | None = None) -> tuple[int, int]:
    """The two seeds for a random call that was given this `seed`."""
    block, own = current_block(), _whole(seed)
    first = _trace_of(block).seed if block else _state.seed
    about_to_change(_state, "choices")
    if own is None and first is None:
        return _state.chooser.getrandbits(63), _state.chooser.getrandbits(63)
    if own is None and block:
        own = _trace_of(block).calls
        _trace_of(block).calls += 1
    elif own is None:
        own = _state.chooser.randint(0, _M)
    pair = (_DEFAULT_GLOBAL_SEED if first is None else first) % _M, own % _M
    return (0, _M) if pair == (0, 0) else pair


def is_seeded(seeds: tuple[int, int]) -> bool:
    """Whether the pair comes from a seed. One that was drawn for want of a seed is far larger."""
    return max(seeds) <= _M


def stream_for(kind: str, dtype: np.dtype[Any], seed: int | None) -> Philox:
    """Eager calls of one kind with one seed share a stream. In a trace each call has its own."""
    stream = Philox(seed_pair(seed))
    if current_block():
        _traced_streams.add(stream)
    elif seed is not None:
        return _state.streams.setdefault((kind, dtype, stream.seeds), stream)
    return stream


def streams_in(block: Block) -> list[Philox]:
    """The streams that traced code draws from. Setting a `position` to 0 starts one again."""
    own = [v for node in block.nodes for v in node.attrs.values() if isinstance(v, Philox)]
    return own + [s for node in block.nodes for inner in node.blocks for s in streams_in(inner)]


def _trace_of(block: Block) -> _Trace:
    outer = _trace_of(block.parent).seed if block.parent else _state.seed
    return _traces.setdefault(block, _Trace(outer))


def _whole(seed: Any) -> int | None:
    try:
        return None if seed is None else operator.index(seed)
    except TypeError:
        raise WrongTypeError(f"A seed is a whole number, not {seed!r:.40}.") from None


session.on_seed.append(set_seed)
set_seed(session.last_seed())
