"""Groups nodes into what a reader sees: one Step for each operator, with its formula.

Formulas are put together from those of the ops, so they always say what was computed.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from teachflow.core.grouping import Operator
from teachflow.core.program import Block, Node
from teachflow.core.tensor import Tensor
from teachflow_widgets.translation import tr

_LONGEST_FORMULA = 400


@dataclass(eq=False)
class Step:
    operator: Operator
    nodes: list[Node]
    inputs: list[Tensor]  # those whose numbers it reads, plain literals aside
    outputs: list[Tensor]

    @property
    def bodies(self) -> list[Block]:
        return [block for node in self.nodes for block in node.blocks]

    def formula(self, unchanged: Collection[Node] = ()) -> str:
        """A line for each output. The `unchanged` nodes passed their input on, and are left out."""
        texts: dict[Tensor, str] = {}
        shown, lines = set(self.outputs), list[str]()
        for node in self.nodes:
            arguments = [texts.get(x, x.label or tr("constant")) for x in node.inputs]
            passes_on = node in unchanged or _rewraps_a_number(node)
            results = arguments[:1] if passes_on else _expressions(node, arguments)
            for output, text in zip(node.outputs, results):
                if output in shown or len(text) > _LONGEST_FORMULA:
                    # An eager value inside an operator has no name.
                    texts[output] = output.label or f"part_{len(lines) + 1}"
                    lines.append(f"{texts[output]} = {text}")
                else:
                    texts[output] = text
        return "\n".join(lines)


def steps(nodes: Sequence[Node]) -> list[Step]:
    uses = Counter(tensor for node in nodes for tensor in node.data_inputs)
    found = []
    for operator, group in groupby(nodes, key=lambda node: node.operator):
        members = list(group)
        inside = Counter(tensor for node in members for tensor in node.data_inputs)
        made = dict.fromkeys(tensor for node in members for tensor in node.outputs)
        inputs = [t for t in inside if t not in made and t.role != "literal"]
        outputs = [t for t in made if t not in inside or uses[t] > inside[t]]
        found.append(Step(operator, members, inputs, outputs))
    return found


def _rewraps_a_number(node: Node) -> bool:
    shapes = {tensor.shape for tensor in (*node.outputs, *node.data_inputs)}
    return node.op.name.startswith("reshape") and shapes == {(), (1,)}


def _expressions(node: Node, arguments: list[str]) -> list[str]:
    """The right-hand side for each output of one node."""
    settings = [
        f"{key}={value}"
        for key, value in node.attrs.items()
        if isinstance(value, int | float | str | tuple) and value is not False
    ]
    call = f"{node.op.name}({', '.join(arguments[: node.op.shapes_from] + settings)})"
    if len(node.outputs) == 1 and not node.op.formula:
        return [call]
    templates = tr(node.op.formula).splitlines()
    written = [_fill(template, arguments, node) for template in templates]
    if node.blocks:  # one phrase serves every output but the tape
        return written * (len(node.outputs) - (node.outputs[-1].dtype.kind == "O"))
    return written + [f"{call}[{i}]" for i in range(len(templates), len(node.outputs))]


def _fill(template: str, arguments: list[str], node: Node) -> str:
    alone = re.fullmatch(r"(\w+\()?\{\d\}(, \S+)*\)?", template)  # `{0}` or `f({0}, {1})`
    if not alone:
        arguments = [f"({text})" if _is_compound(text) else text for text in arguments]
    return template.format(*arguments, **{k: _as_typed(v) for k, v in node.attrs.items()})


def _as_typed(setting: object) -> object:
    """A setting of 0.01 that has been through float32 is 0.009999999776482582."""
    is_fraction = isinstance(setting, float) and not setting.is_integer()
    return float(f"{setting:.7g}") if is_fraction else setting


def _is_compound(text: str) -> bool:
    """Whether an expression has an operator outside all brackets."""
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character in " −" and depth == 0:
            return True
    return False
