"""What there is to draw: ops, and the values that they read and write."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from teachflow_widgets.markup import Shape, shape_text

# A "gradient" is one that reaches an opened group from outside.
Kind = Literal["input", "parameter", "state", "constant", "computed", "gradient"]


@dataclass(frozen=True)
class Value:
    id: int  # names can repeat
    name: str
    shape: Shape | None  # None for a value that has no single shape
    dtype: str
    kind: Kind = "computed"

    @property
    def type(self) -> str:
        return self.dtype if self.shape is None else f"{shape_text(self.shape)} {self.dtype}"


@dataclass(frozen=True)
class Op:
    id: int
    name: str
    phase: str  # "forward", "backward" or "update"
    inputs: Sequence[Value]
    outputs: Sequence[Value]
    caption: str = ""  # its layer, or the parameter that it updates
    source: str = ""  # the line that made it
    mirrors: int | None = None  # the id of the forward op that it differentiates
    bodies: Sequence["Body"] = ()
    layer: str = ""  # such as "fc_0", or "blocks.3.dense" for one inside others
    copies: int = 0  # if it is the box of a folded group: how many times that group repeats
    mark: str = ""  # "going" if a pass is about to take it away, "added" if one has made it


@dataclass(frozen=True)
class Body:
    """The ops inside a loop, or inside one branch."""

    title: str
    ops: Sequence[Op]
    remarks: Sequence[str] = ()  # such as what one turn hands on to the next
    carried: Sequence[tuple[Value, Value]] = ()  # before and after a turn; the condition is first


def every_op(ops: Sequence[Op]) -> Iterator[Op]:
    for op in ops:
        yield op
        for body in op.bodies:
            yield from every_op(body.ops)
