"""What `tf.function` and MindSpore's graphs share: only a changed argument is traced again.

As in those frameworks, a graph keeps every other Python value as it was. A change warns once.
"""

from teachflow.dialects.surface import note_quirk
from teachflow.graphs.function import Call, TracedFunction
from teachflow.graphs.snapshots import Snapshot
from teachflow.graphs.trace import Trace

_LONGEST = 100  # of a list or an array that is looked through at every call, only to warn


class Compiling(TracedFunction):
    def _compile(self, call: Call) -> Trace:
        raise NotImplementedError

    def _snapshot(self, call: Call) -> Snapshot:
        return Snapshot(call.objects)

    def _trace(self, call: Call, now: Snapshot) -> tuple[Trace, Snapshot | None]:
        traced = self._compile(call)
        traced.frozen = Snapshot([], self.__wrapped__, _LONGEST)
        # The tensors that it takes from a trace around it do not outlive that one.
        return traced, None if traced.captures else self._snapshot(call)

    def _find(self, call: Call) -> Trace:
        traced = super()._find(call)
        if traced.frozen and not traced.frozen.is_current([]):
            now = Snapshot([], self.__wrapped__, _LONGEST)
            if name := traced.frozen.difference(now):
                note_quirk(
                    f"{name} has changed, but the graph keeps the value that it was traced with. "
                    "Pass it as an argument, or keep it in a Variable or a Parameter and assign "
                    "to that."
                )
            traced.frozen = None if name else now
        return traced
