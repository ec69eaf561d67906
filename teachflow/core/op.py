"""What happens when you write `x * y`? One Op is applied, and every Op is applied here.

An Op is a name, a kernel, a shape rule and a gradient rule. Inside a Program, applying it appends
a node. Anywhere else it runs the kernel at once. Read `program.py` next.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from teachflow.core import eager
from teachflow.core.autodiff import GradientRule
from teachflow.core.display import ShowsItsHelp
from teachflow.core.errors import explained
from teachflow.core.grouping import current_operator
from teachflow.core.history import History, is_tracked
from teachflow.core.literals import apply_to_any
from teachflow.core.program import Block, Node, current_block, name_values
from teachflow.core.tape import tapes
from teachflow.core.tensor import OPS, Operand, Spec, Tensor
from teachflow.core.watch import attached, observers, tell_ran


@dataclass(eq=False, repr=False)
class Op(ShowsItsHelp):
    """One kind of computation. Tensors are passed by position, and settings by keyword."""

    name: str
    kernel: Callable[..., Any]
    # It reads only `.shape` and `.dtype`, so it can check tensors and arrays alike.
    shape_rule: Callable[..., Spec | list[Spec]]
    gradient: GradientRule | None = None
    formula: str = ""  # a line for each output, in which {0} is the first input
    _: KW_ONLY
    shapes_from: int | None = None  # inputs from this position on lend only their shapes
    needs_xp: bool = False  # the kernel has no data to take its array module from

    def __post_init__(self) -> None:
        OPS.setdefault(self.name, self)
        self.is_plain = eager.is_plain(self)
        self.checked: set[Any] = set()  # the signatures that have passed its shape rule
        self.hide_source()

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def __deepcopy__(self, memo: Any) -> "Op":
        return self  # files and gradients know an op by its identity

    def __call__(self, *operands: Any, **attrs: Any) -> Tensor:
        """Apply the op, and return its first output."""
        if len(operands) == 2 and not attrs:
            return self.of_two(*operands)  # the same result, sooner
        return self.apply(*operands, **attrs)[0]

    def apply(self, *operands: Any, **attrs: Any) -> list[Tensor]:
        """Append a node to the open Block, or else compute now."""
        inputs, block = [], current_block()
        for x in operands:
            if not isinstance(x, Operand):  # a number, a list, an array or a dialect's tensor
                return apply_to_any(self, operands, attrs)
            inputs.append(x.read())
        try:
            return self._append(block, inputs, attrs) if block else self._compute(inputs, attrs)
        except Exception as error:
            raise explained(error, current_operator(self.name).name, inputs, inputs) from None

    def _append(self, block: Block, inputs: list[Tensor], attrs: dict[str, Any]) -> list[Tensor]:
        """Only the shape rule runs. The outputs get their arrays when the Program runs."""
        specs = self.shape_rule(*inputs, **attrs)
        outputs = [
            Tensor.symbolic(spec, block.new_name(self.name))
            for spec in (specs if isinstance(specs, list) else [specs])
        ]
        node = Node(self, inputs, outputs, attrs, current_operator(self.name))
        block.append(node)
        name_values(node, block.root.labels)
        for tape in tapes.get():
            tape.record(node)
        return outputs

    def _compute(self, inputs: list[Tensor], attrs: dict[str, Any]) -> list[Tensor]:
        """The kernel runs now. A node is made only if a gradient or a view may want it."""
        arrays, results = eager.run_kernel(self, inputs, attrs)
        outputs = [*map(Tensor.holding, results)]
        tracked, recording = is_tracked(inputs), tapes.get()
        watched = attached.get() and observers()
        if tracked or recording or watched:
            node = Node(self, inputs, outputs, attrs, current_operator(self.name))
            if tracked:
                History(node)
            if watched:
                tell_ran(node, arrays, results)
            for tape in recording:
                tape.record(node)
        return outputs

    of_two = eager.of_two
    run_checked = eager.run_checked
