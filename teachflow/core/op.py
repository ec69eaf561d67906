"""What happens when you write `x * y`? One Op is applied, and every Op is applied here.

An Op is a name, a kernel, a shape rule and a gradient rule. Inside a Program, applying it appends
a node. Anywhere else it runs the kernel at once. Read `program.py` next.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import Context, copy_context
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from teachflow.core import display
from teachflow.core.autodiff import GradientRule
from teachflow.core.errors import explained
from teachflow.core.grouping import current_operator
from teachflow.core.history import is_tracked, remember
from teachflow.core.journal import about_to_change
from teachflow.core.literals import as_tensors, holds_tensors, stacked
from teachflow.core.place import current_place, module_for
from teachflow.core.program import Block, Node, current_block, open_blocks
from teachflow.core.tape import tapes
from teachflow.core.tensor import OPS, Spec, Tensor
from teachflow.core.watch import observers, tell_failed, tell_ran
from teachflow_kernels.arrays import Array, ArrayModule, array_module, has_text, move

SIGNATURES_REMEMBERED = 1000  # a signature is the shapes and dtypes that passed a shape rule
# In this context NumPy does not warn of NaN. Entering it is ten times as fast as `np.errstate`.
quiet = Context()
quiet.run(np.seterr, all="ignore")


@dataclass(eq=False, repr=False)
class Op:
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
        self._checked: set[tuple[Any, ...]] = set()
        ours = str(getattr(self.kernel, "__module__", "")).startswith("teachflow_kernels")
        self.is_plain = ours and not self.needs_xp  # its kernel runs none of the user's code
        # IPython's `op??` shows the source of this class, unless the op says that it wraps
        # something built in, which has none. Then it shows `getdoc()`.
        self.__wrapped__ = self.__call__.__call__  # type: ignore[operator]

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def getdoc(self) -> str:
        """What `op?` and `op??` show in a notebook: the formula, the kernel and the gradient."""
        return display.op_help(self)

    def __call__(self, *operands: Any, **attrs: Any) -> Tensor:
        """Apply the op, and return its first output."""
        if len(operands) == 2 and not attrs:
            return self.of_two(*operands)
        return self.apply(*operands, **attrs)[0]

    def apply(self, *operands: Any, **attrs: Any) -> list[Tensor]:
        """Append a node to the open Block, or else compute now."""
        for operand in operands:
            if hasattr(operand, "_apply_core_op"):  # a dialect's tensor, which wraps the results
                return list(operand._apply_core_op(self, operands, attrs))
            if type(operand) is not Tensor and holds_tensors(operand):
                return self.apply(*[stacked(x) if x is operand else x for x in operands], **attrs)
        inputs, block = as_tensors(operands), current_block()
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
        for tape in tapes.get():
            tape.record(node)
        return outputs

    def _compute(self, inputs: list[Tensor], attrs: dict[str, Any]) -> list[Tensor]:
        """The kernel runs now. A node is made only if a gradient or a view may want it."""
        arrays = [x.numpy() if x.array is None else x.array for x in inputs]  # numpy() refuses
        xp = module_for(arrays)
        if xp is not np or array_module(*arrays) is not np:
            xp = np if has_text(arrays) else xp
            arrays = [_brought(x, xp) for x in inputs]
        if "stream" in attrs:  # a kernel cannot report that it draws random numbers
            about_to_change(attrs["stream"], "state")
        context = quiet.copy() if self.is_plain else _quiet_copy_of_context()
        watching, recording = observers(), tapes.get()
        for observer in watching:
            observer.op_started()
        try:
            results = context.run(self.run_checked, arrays, attrs, xp)
        except BaseException as error:
            tell_failed(Node(self, inputs, [], attrs, current_operator(self.name)), arrays, error)
            raise
        outputs = list(map(Tensor.holding, results))
        tracked = is_tracked(inputs)
        if tracked or recording or watching:
            node = Node(self, inputs, outputs, attrs, current_operator(self.name))
            if tracked:
                remember(node)
            for tape in recording:
                tape.record(node)
            if watching:
                tell_ran(node, arrays, results)
        return outputs

    def of_two(self, x: Any, y: Any) -> Tensor:
        """`apply(x, y)[0]`, by a shortcut if they are plain arrays and nobody watches."""
        if not (
            type(x) is type(y) is Tensor
            and type(x.array) is type(y.array) is np.ndarray
            and self.is_plain
            and current_place().xp is np
            and not (open_blocks.get() or observers() or x.tracked or y.tracked)
        ):
            return self.apply(x, y)[0]
        try:
            if (signature := (x.shape, x.dtype, y.shape, y.dtype)) not in self._checked:
                self.shape_rule(x, y)
                if len(self._checked) < SIGNATURES_REMEMBERED:
                    self._checked.add(signature)
            output = Tensor.holding(quiet.copy().run(self.kernel, x.array, y.array))
        except Exception:
            return self.apply(x, y)[0]  # which explains the error
        for tape in tapes.get():
            tape.record(Node(self, [x, y], [output], {}, current_operator(self.name)))
        return output

    def run_checked(
        self, arrays: Sequence[Array], attrs: dict[str, Any], xp: ArrayModule
    ) -> tuple[Array, ...]:
        self.shape_rule(*arrays, **attrs)
        results = self.kernel(*arrays, **attrs, **({"xp": xp} if self.needs_xp else {}))
        return results if type(results) is tuple else (results,)


def _brought(x: Tensor, xp: ArrayModule) -> Array:
    """A variable that has been needed on a GPU stays there, and is not copied at every step."""
    array = move(x.array, xp)
    if x.variable is not None and xp is not np:
        x.array = array
    return array


def _quiet_copy_of_context() -> Context:
    """The user's own kernel must see the user's own settings, such as print options."""
    context = copy_context()
    context.run(np.seterr, all="ignore")
    return context
