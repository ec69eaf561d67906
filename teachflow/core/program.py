"""What is a Program? A list of nodes, each saying: apply this op to those tensors.

>>> with Program() as program:
...     doubled = input("x", [None, 3]) * 2  # appends a node, and computes nothing

Every tensor is assigned once. A Variable seems to change because its Block remembers which
tensor it stands for now. Read `variable.py` next.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self
from weakref import WeakSet

from teachflow.core.display import ShowsItself
from teachflow.core.errors import UsageError, shape_text, suggestion
from teachflow.core.grouping import Operator
from teachflow.core.mode import Stack
from teachflow.core.naming import (
    Labels,
    expect_assignment,
    finish_naming,
    label_now,
    name_assigned,
    variable_holding,
)
from teachflow.core.pruning import for_testing, keeping
from teachflow.core.tensor import Spec, Tensor, to_dtype, to_shape

if TYPE_CHECKING:
    from teachflow.core.op import Op
    from teachflow.core.stepping import HasRate
    from teachflow.core.variable import Variable

next_serial = itertools.count().__next__
open_blocks: Stack[Block] = Stack("open_blocks")  # with none, ops compute at once


@dataclass(eq=False, slots=True)
class Node:
    """One application of an op."""

    op: Op
    inputs: list[Tensor]
    outputs: list[Tensor]
    attrs: dict[str, Any]
    operator: Operator
    serial: int = field(default_factory=next_serial)  # later nodes have larger ones
    segment: Any = None  # neighbours that share one are recomputed: see `graphs/segments.py`

    @property
    def data_inputs(self) -> list[Tensor]:
        """The inputs whose numbers the op reads."""
        return self.inputs[: self.op.shapes_from]

    @property
    def blocks(self) -> list[Block]:
        return [value for value in self.attrs.values() if isinstance(value, Block)]


def name_values(node: Node, labels: Labels) -> None:
    """Have what it reads and makes go by the user's variables: see `naming.py`."""
    name_assigned()
    for x in node.inputs:
        if x.label in labels:
            continue
        if x.variable is not None and not x.variable.is_named:  # no op has made these two kinds
            labels.give(x.variable, variable_holding(x.variable, outermost=True))
        elif x.role == "constant" and not x.is_named:
            labels.give(x, variable_holding(x))
        if x.label:
            labels.setdefault(x.label, 1)
    expect_assignment(labels)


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
        self.preconditions: list[Callable[[], None]] = []  # checked before the first run
        self.minimized: dict[Tensor, set[Variable]] = {}  # the parameters that each loss trains
        self.name_counts: Counter[str] = Counter()
        self.labels = Labels()
        self.optimizers: list[HasRate] = []  # those that take a step in each run

    def __enter__(self) -> Self:
        open_blocks.push(self)
        return self

    def __exit__(self, *exception: object) -> None:
        open_blocks.pop()

    def new_name(self, stem: str) -> str:
        counts = self.root.name_counts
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
                f"{label_now(tensor)!r} belongs to another Program, or to the inside of a loop or "
                "cond.",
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
                    f"{variable.label!r} has no value here: it was made in another Program, or "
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
        if tensor.name == variable.name and tensor.array is None:
            tensor.namesake = variable
        self.writes.append((variable, tensor))
        self.latest[variable] = tensor
        self.plans.clear()


class Program(Block, ShowsItself):
    """A computation that is written down first and run later, by an Executor."""

    alive: ClassVar[WeakSet[Program]] = WeakSet()  # so that a notebook can see a cell run twice
    is_test_clone = is_optimized = False

    def __init__(self) -> None:
        super().__init__()
        self.inputs: dict[str, Tensor] = {}
        Program.alive.add(self)

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        finish_naming()

    def declare(self, name: str, spec: Spec) -> Tensor:
        tensor = self.inputs.setdefault(name, Tensor.symbolic(spec, name, "input"))
        if tensor.spec != spec:
            raise UsageError(
                f"This Program already has an input {name!r}, {tensor.dtype}"
                f"{shape_text(tensor.shape)}, which is not {spec.dtype}{shape_text(spec.shape)}.",
                "Choose another name, or start again with a new Program or teachflow.reset().",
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
        if for_test:
            self.require_as_written("cloned for testing")
        twin = for_testing(self) if for_test else keeping(self, self.nodes)
        twin.is_test_clone = for_test or self.is_test_clone
        Program.alive.add(twin)
        return twin

    def require_as_written(self, done: str) -> None:
        if self.is_optimized:
            raise UsageError(
                f"An optimized Program is only for running, and cannot be {done}.",
                "Use the original for that, and optimize last.",
            )

    def __repr__(self) -> str:
        return "\n".join(["Program:", *_listing(self, "  ")])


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
    blocks = open_blocks.get()
    return blocks[-1] if blocks else None


def outside_blocks() -> AbstractContextManager[None]:
    """Have ops compute at once, even though a Block is being built."""
    return open_blocks.emptied()


def input(name: str, shape: Sequence[int | None], dtype: Any = "float32") -> Tensor:
    """A value that each run is fed under this name. A size of None may differ between runs."""
    block = current_block()
    if block is None or not isinstance(block.root, Program):
        raise UsageError(
            f"The input {name!r} needs a Program to belong to.",
            "Declare it inside `with teachflow.Program() as program:`.",
        )
    return block.root.declare(name, Spec(to_shape(shape), to_dtype(dtype)))
