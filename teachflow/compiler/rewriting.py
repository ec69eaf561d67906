"""What a pass is made with: a Program that knows its fetches, and a way to replace its nodes."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NoReturn, Self

from teachflow.core.errors import UsageError, shape_text
from teachflow.core.executor import Target
from teachflow.core.grouping import Operator, within
from teachflow.core.literals import as_tensor
from teachflow.core.program import Node, Program, open_blocks
from teachflow.core.pruning import keeping
from teachflow.core.tape import tapes
from teachflow.core.tensor import OPS, Tensor
from teachflow.core.variable import Variable
from teachflow.ops.functions import identity
from teachflow.ops.shapes import fits

# Any other kernel outside `teachflow_kernels` may print, talk to other processes or be the user's.
_PURE_ELSEWHERE = {
    "cond", "cond_grad", "while", "while_grad", "clip_gradient", "with_gradient", "require_int64",
    "binary_cross_entropy", "dynamic_fill", "dynamic_reshape", "offsets", "joined_offsets",
    "outer_offsets", "sequence_lengths", "seed_gradient",
}  # fmt: skip


class Optimized(Program):
    """A Program that is only to be run. Every pass must keep the tensors in `outputs`."""

    is_optimized = True

    def __init__(self, program: Program, targets: Sequence[Target]) -> None:
        fetched = [program.read(t) if isinstance(t, Variable) else t for t in targets]
        for tensor in fetched:
            program.use(tensor)
        vars(self).update({name: copy(getattr(program, name)) for name in vars(Program())})
        self.root, self.parent, self.plans = self, None, {}
        self.writes = list(dict(program.writes).items())  # the last of each variable
        self.outputs = fetched + [x for variable, x in self.writes if variable.persistent]

    def with_nodes(self, nodes: Iterable[Node]) -> Self:
        """A copy that has these nodes in place of its own."""
        twin = keeping(self, nodes)
        twin.optimizers, twin.name_counts = self.optimizers, self.name_counts
        return twin

    def use(self, tensor: Tensor) -> None:
        if tensor.array is None and tensor not in self.tensors:
            _refuse_fetch(tensor.name)

    def start_of(self, variable: Variable) -> Tensor:
        return super().start_of(variable) if self.knows(variable) else _refuse_fetch(variable.name)

    def write(self, *assignment: object) -> Any:
        self.require_as_written("added to")

    __enter__ = write


def _refuse_fetch(name: str) -> NoReturn:
    raise UsageError(
        f"{name!r} is not in this optimized Program: a pass removed it, or it is from another.",
        "Put it in the fetch_list that you give to optimize.",
    )


def outputs_of(program: Optimized) -> list[Tensor]:
    """The tensors that a pass must keep."""
    if not isinstance(program, Optimized):
        raise UsageError(
            "A pass must know the fetches, so it cannot be called on this Program.",
            "Write optimize(program, fetch_list, passes=[your_pass]).",
        )
    return program.outputs


def is_pure(node: Node) -> bool:
    """Whether it does nothing but compute its outputs, and they depend only on its inputs.

    Random ops, printing, collectives and ops that run the user's Python are not pure.
    """
    op, attrs = node.op, node.attrs
    if "stream" in attrs and attrs.get("training", True):
        return False
    if op.name == "fused" and "chain" in attrs:
        return True
    if op.name in _PURE_ELSEWHERE and OPS.get(op.name) is op:
        return all(is_pure(inner) for block in node.blocks for inner in block.nodes)
    ours = str(getattr(op.kernel, "__module__", "")).startswith("teachflow_kernels")
    return ours and not any(map(callable, attrs.values()))


def number(tensor: Tensor) -> Any:
    """The Python number that the tensor is in every run, or None if it is no such constant."""
    is_number = tensor.array is not None and not tensor.shape and tensor.dtype.kind in "biuf"
    return tensor.item() if is_number else None


def rewrite(program: Optimized, rule: Callable[[Node], Any]) -> Optimized:
    """A copy of the Program, for which `rule(node)` is asked about each node in order.

    It returns None to keep the node, or else the tensor to use in place of its output (a list, for
    several). It may apply ops to make that tensor. Later nodes then have it among their inputs.
    """
    outputs, draft = set(outputs_of(program)), program.with_nodes([])
    new: dict[Tensor, Tensor] = {}
    with open_blocks.pushed(draft), tapes.emptied():
        for node in program.nodes:
            if not new.keys().isdisjoint(node.inputs):
                node = replace(node, inputs=[new.get(x, x) for x in node.inputs])
            start = len(draft.nodes)
            with within(phase=node.operator.phase, layer=node.operator.layer, operator=None):
                answer = rule(node)
            if answer is None or answer is node:
                draft.append(node)
                continue
            for added in draft.nodes[start:]:  # an error in one names the line that it stands for
                added.operator = renamed(node.operator, added.op.name)
            for old, tensor in zip(node.outputs, _replacements(node, answer)):
                if old in outputs:  # a fetch is found by the tensor that the user holds
                    operator = renamed(node.operator, "identity")
                    draft.append(Node(identity, [tensor], [old], {}, operator))
                else:
                    new[old] = tensor
    return program.with_nodes(draft.nodes)


def renamed(operator: Operator, name: str) -> Operator:
    """Another one, with the same phase, layer and line."""
    return replace(operator, name=name, details=None)


def _replacements(node: Node, answer: Any) -> list[Tensor]:
    tensors = [as_tensor(x) for x in (answer if isinstance(answer, list | tuple) else [answer])]
    if len(tensors) != len(node.outputs) or not all(
        x.dtype == old.dtype and fits(x, old.shape) for x, old in zip(tensors, node.outputs)
    ):
        old, given = (
            ", ".join(f"{x.dtype}{shape_text(x.shape)}" for x in group)
            for group in (node.outputs, tensors)
        )
        raise UsageError(
            f"{node.op.name} gives {old}, but the pass replaces that with {given}.",
            "Return a tensor of the same dtype and shape for each output, or None to keep the op.",
        )
    return tensors
