"""Where did this number come from?"""

from collections.abc import Mapping

from teachflow.core.program import Node
from teachflow.core.recording import Event
from teachflow_widgets.workings import Origins


class Explainer:
    def __init__(self, op_ids: Mapping[Node, int]) -> None:
        self._ids = {node.operator: number for node, number in op_ids.items()}

    def origins(self, event: Event) -> Origins:
        forward = event.step.operator.forward
        return Origins(self._ids.get(forward) if forward else None, lambda output, cell: None)
