"""What is a Program? A list of nodes, each saying: apply this op to those tensors.

>>> with Program() as program:
...     doubled = input("x", [None, 3]) * 2  # appends a node, and computes nothing

Every tensor is assigned once. A Variable seems to change because its Block remembers which
tensor it stands for now. Read `variable.py` next.
"""

from __future__ import annotations

import copy
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar
from weakref import WeakSet

import numpy as np

from teachflow.core.errors import UsageError, shape_text, suggestion
from teachflow.core.grouping import Operator
from teachflow.core.tensor import Spec, Tensor, to_dtype

if TYPE_CHECKING:
    from teachflow.core.op import Op
    from teachflow.core.variable import Variable

AnyBlock = TypeVar("AnyBlock", bound="Block")
next_serial = itertools.count().__next__
open_blocks: list[Block | None] = []


@dataclass(eq=False, slots=True)
class Node:
    """One application of an op."""

    op: Op
    inputs: list[Tensor]
    outputs: list[Tensor]
    attrs: dict[str, Any]
    operator: Operator
    serial: int = field(default_factory=next_serial)  # later nodes have larger ones

    @property
    def data_inputs(self) -> list[Tensor]:
        """The inputs whose numbers the op reads."""
        return self.inputs[: self.op.shapes_from]

    @property
    def blocks(self) -> list[Block]:
        return [value for value in self.attrs.values() if isinstance(value, Block)]


class Block:
    """Nodes that run in order. Inside `with block:`, ops append to it."""

    def __init__(self, parent: Block | None = None) -> None:
        self.parent = parent
        self.root: Block = parent.root if parent else self
        self.nodes: list[Node] = []
        self.tensors: set[Tensor] = set()  # all that its nodes may read
        self.captures: list[Tensor] = []  # those of them that come from the parent
        self.reads: dict[Variable, Tensor] = {}  # what each variable holds when the block starts
        self.writes: list[tuple[Variable, Tensor]] = []
        self.latest: dict[Variable, Tensor] = {}
        self.plans: dict[Any, Any] = {}  # compiled forms, dropped when the block changes
        self._name_counts: Counter[str] = Counter()

    def __enter__(self) -> Self:
        open_blocks.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        open_blocks.pop()

    def new_name(self, stem: str) -> str:
        counts = self.root._name_counts
        counts[stem] += 1
        return f"{stem}_{counts[stem] - 1}"

    def append(self, node: Node) -> None:
        for tensor in node.inputs:
            self.use(tensor)
        self.nodes.append(node)
        self.tensors.update(node.outputs)
        self.plans.clear()

    def use(self, tensor: Tensor) -> None:
        """Make sure that the tensor will have a value when this block runs."""
        if tensor in self.tensors or tensor.array is not None:
            return
        if self.parent is None:
            raise UsageError(
                f"{tensor.name!r} belongs to another Program, or to the inside of a loop or cond.",
                "Build the network in one Program. From a loaded Program, fetch by name.",
            )
        self.parent.use(tensor)
        self.tensors.add(tensor)
        self.captures.append(tensor)

    def knows(self, variable: Variable) -> bool:
        if variable.persistent or variable in self.latest:
            return True
        return self.parent is not None and self.parent.knows(variable)

    def read(self, variable: Variable) -> Tensor:
        if variable not in self.latest:
            self.latest[variable] = self.start_of(variable)
        return self.latest[variable]

    def start_of(self, variable: Variable) -> Tensor:
        """What the variable holds when this block starts."""
        if variable not in self.reads:
            if not self.knows(variable):
                raise UsageError(
                    f"{variable.name!r} has no value here: it was made in another Program, or "
                    "inside a loop or branch, or nothing was assigned to it.",
                    "Run the code that builds it again, in this Program.",
                )
            outside = self.parent.latest.get(variable) if self.parent else None
            is_fed = outside is not None and outside.role == "input"
            start = Tensor.symbolic(
                variable.spec, variable.name, "input" if is_fed else variable.role
            )
            start.variable = variable
            self.reads[variable] = start
            self.tensors.add(start)
        return self.reads[variable]

    def write(self, variable: Variable, tensor: Tensor) -> None:
        self.use(tensor)
        self.writes.append((variable, tensor))
        self.latest[variable] = tensor
        self.plans.clear()

    def keeping(self, nodes: Iterable[Node]) -> Self:
        """A copy that has only these nodes. The tensors are shared, since they never change."""
        twin = copy.copy(self)
        vars(twin).update({key: copy.copy(value) for key, value in self._collections()})
        twin.root = self.root if self.parent else twin
        twin.nodes, twin.plans = list(nodes), {}
        twin.tensors.difference_update(t for node in self.nodes for t in node.outputs)
        twin.tensors.update(t for node in twin.nodes for t in node.outputs)
        twin.writes = [(v, t) for v, t in self.writes if t in twin.tensors or t.array is not None]
        twin.latest = {**self.reads, **dict(twin.writes)}
        return twin

    def _collections(self) -> list[tuple[str, Any]]:
        return [item for item in vars(self).items() if isinstance(item[1], list | set | dict)]


class Program(Block):
    """A computation that is written down first and run later, by an Executor."""

    alive: ClassVar[WeakSet[Program]] = WeakSet()

    def __init__(self) -> None:
        super().__init__()
        self.inputs: dict[str, Tensor] = {}
        Program.alive.add(self)

    def declare(self, name: str, spec: Spec) -> Tensor:
        tensor = self.inputs.setdefault(name, Tensor.symbolic(spec, name, "input"))
        if tensor.spec != spec:
            raise UsageError(
                f"This Program already has an input {name!r}, {tensor.dtype}"
                f"{shape_text(tensor.shape)}, which is not {spec.dtype}{shape_text(spec.shape)}.",
                "Choose another name, or start afresh with a new Program or teachflow.reset().",
            )
        self.tensors.add(tensor)
        return tensor

    def find(self, name: str) -> Tensor | Variable:
        """The tensor or parameter of this name, as a printout of the Program shows it."""
        named: dict[str, Tensor | Variable] = {t.name: t for n in self.nodes for t in n.outputs}
        named |= {**self.inputs, **{variable.name: variable for variable in self.latest}}
        if name not in named:
            raise UsageError(f"This Program has nothing named {name!r}.", suggestion(name, named))
        return named[name]

    def clone(self, for_test: bool = False) -> Self:
        """A copy that shares the parameters. The one for testing predicts, and never trains."""
        twin = _for_testing(self) if for_test else self.keeping(self.nodes)
        Program.alive.add(twin)
        return twin

    def __repr__(self) -> str:
        return "\n".join(["Program:", *_listing(self, "  ")])

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from teachflow.notebook.show import show

        return show(self)._repr_mimebundle_(**options)


def _for_testing(block: AnyBlock) -> AnyBlock:
    """The forward nodes that need no gradient. They see each parameter before its update."""
    gone = {y for node in block.nodes if node.operator.phase != "forward" for y in node.outputs}
    if gone and block.parent:
        raise UsageError("This Program trains inside a loop or a branch, so it has no test clone.")
    untrained, before = {}, dict(block.reads)
    for variable, tensor in block.writes:
        if tensor not in gone:
            before[variable] = tensor
        elif variable.persistent and variable in before:
            untrained[tensor] = before[variable]
    kept = []
    for node in block.nodes:
        inputs = [untrained.get(x, x) for x in node.inputs]
        if node.operator.phase == "forward" and gone.isdisjoint(inputs):
            attrs = {key: _test_setting(key, value) for key, value in node.attrs.items()}
            kept.append(replace(node, inputs=inputs, attrs=attrs))
        else:
            gone.update(node.outputs)
    return block.keeping(kept)


def _test_setting(key: str, value: Any) -> Any:
    return (
        False if key == "training" else _for_testing(value) if isinstance(value, Block) else value
    )


def _listing(block: Block, indent: str) -> list[str]:
    def names(tensors: list[Tensor]) -> str:
        return ", ".join(tensor.name or "constant" for tensor in tensors)

    lines = []
    for node in block.nodes:
        lines.append(f"{indent}{names(node.outputs)} = {node.op.name}({names(node.inputs)})")
        lines += [line for inner in node.blocks for line in _listing(inner, indent + "  ")]
    return lines


def current_block() -> Block | None:
    """The Block being built, or None when ops compute at once."""
    return open_blocks[-1] if open_blocks else None


@contextmanager
def outside_blocks() -> Iterator[None]:
    """Have ops compute at once, even though a Block is being built."""
    open_blocks.append(None)
    try:
        yield
    finally:
        open_blocks.pop()


def needed_for(targets: Iterable[Tensor], nodes: Sequence[Node]) -> list[Node]:
    """The nodes without which the targets cannot be computed."""
    wanted, kept = set(targets), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.outputs):
            wanted.update(node.inputs)
            kept.append(node)
    return kept[::-1]


def to_shape(shape: Any) -> tuple[int | None, ...]:
    """A shape from the user's list, in which None or -1 is a size that may vary."""
    if not isinstance(shape, list | tuple) or not all(
        size is None or (isinstance(size, int | np.integer) and size >= -1) for size in shape
    ):
        raise UsageError(f"{shape!r} is no shape.", "Give a list of sizes, such as [None, 3].")
    return tuple(None if size in (None, -1) else int(size) for size in shape)


def input(name: str, shape: Sequence[int | None], dtype: Any = "float32") -> Tensor:
    """A value that each run is fed under this name. A size of None may differ between runs."""
    block = current_block()
    if block is None or not isinstance(block.root, Program):
        raise UsageError(
            f"The input {name!r} needs a Program to belong to.",
            "Declare it inside `with teachflow.Program() as program:`.",
        )
    return block.root.declare(name, Spec(to_shape(shape), to_dtype(dtype)))
