"""The table that translates each Fluid operator into core ops.

Layers and loaded models both go through it. An entry is a function whose Capitalised parameters
are the operator's input slots, as core tensors, and whose others are its attributes, all named as
in Paddle's files. It returns the tensor for the slot `Out`, or a dict of output slots.
"""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid._program import default_main_program
from teachflow_kernels.creation import Stream

Function = TypeVar("Function", bound=Callable[..., Any])


class Lod(NamedTuple):
    """Where the sequences in a variable begin. Operators that work row by row pass it on."""

    offsets: Tensor
    level: int


def same_sequences(a: Lod | None, b: Lod | None) -> bool:
    return a is not None and b is not None and a.offsets is b.offsets


class Entry(NamedTuple):
    translate: Callable[..., Any]
    lists: Collection[str]  # the input slots that hold a list
    row_wise: bool  # whether its outputs are the same sequences as its first input
    reads_lod: bool  # whether it is handed the Lod (or Lods) of its first input slot, as `lod`


TABLE: dict[str, Entry] = {}


def translates(
    type: str, lists: Collection[str] = (), row_wise: bool = False, reads_lod: bool = False
) -> Callable[[Function], Function]:
    """Enter a function in the table. In a dict that it returns, `lod` is the outputs' Lod."""

    def enter(function: Function) -> Function:
        TABLE[type] = Entry(function, lists, row_wise, reads_lod)
        return function

    return enter


def stream_for(seed: int, kind: type[Stream] = Stream) -> Stream:
    """An operator's random numbers. With a seed of 0, it draws from its Program's stream."""
    return kind(seed) if seed else default_main_program()._stream
