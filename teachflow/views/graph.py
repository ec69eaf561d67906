"""Turns a Program's nodes into a graph to draw: one op for each Step, one value for each tensor."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from teachflow.core.grouping import Operator
from teachflow.core.naming import name_assigned
from teachflow.core.program import Block, Node
from teachflow.core.source import Source
from teachflow.core.tensor import Tensor
from teachflow.graphs import body as bodies
from teachflow.watching.steps import Step, steps
from teachflow_kernels.text import dtype_name
from teachflow_widgets.graph.model import Body, Kind, Op, Value
from teachflow_widgets.numbers import number_text
from teachflow_widgets.translation import tr, translatable

KINDS: dict[str, Kind] = {
    "input": "input",
    "parameter": "parameter",
    "state": "state",
    "constant": "constant",
}
BODY_TITLES = translatable("if true"), translatable("if false"), translatable("loop body")
LONGEST_CAPTION = 20


class Graph:
    """Ops and values are numbered in order, so the same computation gives equal `ops` each time."""

    def __init__(self, nodes: Sequence[Node], block: Block | None = None) -> None:
        name_assigned()
        # A startup program computes parameters, and a loop computes its own next state.
        writes = block.writes if block else []
        self._kinds: dict[Tensor, Kind] = {
            tensor: "parameter" for variable, tensor in writes if variable.role == "parameter"
        }
        self.op_ids: dict[Node, int] = {}
        self.joined_updates: set[int] = set()  # ids of forward ops that are drawn as updates
        self._operator_ids: dict[Operator, int] = {}
        self._value_ids: dict[Tensor, int] = {}
        self._tapes: set[Tensor] = set()
        self._only_model = _only_model(nodes)
        self.ops = self._ops(nodes)

    def _ops(self, nodes: Sequence[Node]) -> tuple[Op, ...]:
        ops = [self._op(step) for step in steps(nodes)]
        joined = _between_gradient_and_update(ops)
        self.joined_updates |= joined
        return tuple(replace(op, phase="update") if op.id in joined else op for op in ops)

    def _op(self, step: Step) -> Op:
        operator, number = step.operator, len(self.op_ids)
        self.op_ids.update(dict.fromkeys(step.nodes, number))
        self._operator_ids[operator] = number
        # An input that is reshaped on its way in, and keeps its name, is one value to a reader.
        twins = {
            node.outputs[0]: self._value(node.inputs[0]).id
            for node in step.nodes[:-1]
            if node.op.name == "reshape" and node.outputs[0].name == node.inputs[0].name != ""
        }
        self._value_ids.update(twins)
        # The first gradient reads only the loss's shape, but that is where the graph turns round.
        losses = [node.inputs[0] for node in step.nodes if node.op.name == "seed_gradient"]
        # What a loop or a branch keeps for its gradient is plumbing, and is left out.
        self._tapes.update(n.outputs[-1] for n in step.nodes if n.blocks and not operator.forward)
        layer = operator.layer.removeprefix(self._only_model)
        return Op(
            number,
            operator.name,
            operator.phase,
            inputs=self._values(losses or step.inputs),
            outputs=self._values([tensor for tensor in step.outputs if tensor not in twins]),
            caption=_caption(step, layer),
            source=_place(operator.source),
            mirrors=self._operator_ids.get(operator.forward) if operator.forward else None,
            bodies=tuple(self._body(node, block) for node in step.nodes for block in node.blocks),
            layer=layer,
        )

    def _body(self, node: Node, block: Block) -> Body:
        assert isinstance(block, bodies.Body)
        carried = list(zip(block.inputs, block.outputs)) if node.op.name == "while" else []
        self._kinds.update((new, KINDS.get(new.role, "state")) for _, new in carried)
        remarks = [
            tr("next iteration: {old} ← {new}", old=old.label, new=new.label)
            for old, new in carried
            if old.label != new.label
        ]
        pairs = tuple((self._value(old), self._value(new)) for old, new in carried)
        return Body(_title(block.title), self._ops(block.nodes), tuple(remarks), pairs)

    def _values(self, tensors: Sequence[Tensor]) -> tuple[Value, ...]:
        return tuple(self._value(tensor) for tensor in tensors if tensor not in self._tapes)

    def _value(self, tensor: Tensor) -> Value:
        number = self._value_ids.setdefault(tensor, len(self._value_ids))
        name = tensor.label or _nameless(tensor)
        kind = self._kinds.get(tensor) or KINDS.get(tensor.role, "computed")
        if tensor.dtype.kind == "O":
            return Value(number, name, None, tr("list of tensors"), kind)
        return Value(number, name, tuple(tensor.shape), dtype_name(tensor.dtype), kind)


def _between_gradient_and_update(ops: Sequence[Op]) -> set[int]:
    """Forward ops that only turn a gradient into an update, as in `w.assign_sub(rate * g)`."""
    from_gradient: set[int] = set()  # ids of values
    readers: defaultdict[int, list[Op]] = defaultdict(list)
    candidates = []
    for op in ops:
        for value in op.inputs:
            readers[value.id].append(op)
        follows = op.phase == "forward" and any(v.id in from_gradient for v in op.inputs)
        if follows or op.phase == "backward":
            from_gradient.update(value.id for value in op.outputs)
        if follows and not op.bodies:
            candidates.append(op)
    found: set[int] = set()
    for op in reversed(candidates):
        users = [reader for value in op.outputs for reader in readers[value.id]]
        if users and all(user.phase == "update" or user.id in found for user in users):
            found.add(op.id)
    return found


def _only_model(nodes: Sequence[Node]) -> str:
    """A Module's layer is `net: head.0`. With no other model in sight, `head.0` is enough."""
    layers = {node.operator.layer for node in nodes}
    models = {layer.partition(": ")[0] for layer in layers if ": " in layer}
    return f"{models.pop()}: " if len(models) == 1 else ""


def _caption(step: Step, layer: str) -> str:
    if step.operator.phase == "update":
        written = {tensor.name for tensor in step.outputs}
        return next(
            (t.label for t in step.inputs if t.role == "parameter" and t.name in written), ""
        )
    if any(node.op.name == "seed_gradient" for node in step.nodes):
        return "= 1"
    # A plain number, like the 2 of `x ** 2`, gets no box of its own.
    first = step.nodes[0]
    has_number = first.op.name == "fill" or any(t.role == "literal" for t in first.data_inputs)
    if has_number and len(step.inputs) <= 1 and step.operator.phase == "forward":
        formula = step.formula().partition(" = ")[2]
        for tensor in step.inputs:
            name = re.escape(tensor.label or tr("constant"))
            formula = re.sub(rf"(?<!\w){name}(?![\w(])", "□", formula)
        if all(size == 1 for output in step.outputs for size in output.shape):
            filled = "(.*)".join(map(re.escape, tr("{value} everywhere").split("{value}")))
            formula = re.sub(f"^{filled}$", r"= \1", formula)
        if len(formula) <= LONGEST_CAPTION:
            return formula.replace(" · ", " × ")  # a dot is lost in small print
    return "" if layer == step.operator.name.removesuffix("_grad") else layer


def _nameless(tensor: Tensor) -> str:
    is_number = tensor.array is not None and tensor.shape == () and tensor.dtype.kind in "biuf"
    return number_text(tensor.numpy()[()]) if is_number else tr("constant")


def _title(title: str) -> str:
    """A body's own title stays English, since it is saved with its Program."""
    if (forward := title.removeprefix("gradient of ")) != title:
        return tr("gradient of {body}", body=_title(forward))
    return tr(title) if title in BODY_TITLES else title


def _place(source: Source) -> str:
    place = tr("{file}, line {line}", file=source.label, line=source.line)
    return f"{place}:  {source.text[:120]}".rstrip(": ")
