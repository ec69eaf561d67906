"""Records every training step, and keeps a few: some evenly spaced, and those that it is told to.

Nobody knows that a step is a spike until its forward pass is over. So each is recorded, and most
are dropped soon after. Eager code marks no end of a step. One is over when, after a backward pass,
a forward op runs that is no part of an update written by hand.
"""

from collections.abc import Callable, Sequence

from teachflow.core.program import Node, Program
from teachflow.core.source import Source
from teachflow.core.tensor import Tensor
from teachflow.core.watch import Observer
from teachflow.watching.recording import Recording
from teachflow_kernels.arrays import Array

MOST_KEPT, MOST_BYTES = 24, 400_000_000
STEP_OPS, STEP_BYTES = 5000, 64_000_000


class StepRecording(Recording):
    """One training step. It has several backward passes if they share a forward pass or a run."""

    def __init__(self) -> None:
        super().__init__(STEP_OPS, STEP_BYTES)
        self.steps: list[int] = []

    @property
    def weight(self) -> int:
        """Its bytes. An eager tensor holds its array, of which the recording has a copy."""
        return self._bytes * (2 if any(s.program is None for s in self.scenes) else 1)

    def close(self) -> None:
        with self:  # which names the last results, and lets go of the originals
            pass

    @property
    def is_half_full(self) -> bool:
        return 2 * self._ops > self.max_ops or 2 * self._bytes > self.max_bytes

    def trim(self, dropped: set[Tensor]) -> bool:
        """Drop what ran before the ops that lead to the loss, such as a pass over test data.

        False if the forward pass is not all here: it was cut, or it began with the `dropped`.
        """
        if any(scene.program is not None for scene in self.scenes):
            return True
        needed: set[Tensor] = set()
        for scene in self.scenes[:1]:
            first = 0
            for place, node in reversed(list(enumerate(scene.nodes))):
                if node.op.name == "seed_gradient" or not needed.isdisjoint(node.outputs):
                    needed.update(node.inputs)
                    first = place
            del scene.nodes[:first], scene.records[:first]
        return bool(needed) and needed.isdisjoint(dropped)


class Keeper(Observer):
    """`wanted` gives the steps that must stay, the most important first."""

    def __init__(self, wanted: Callable[[], Sequence[int]]) -> None:
        self.kept: dict[int, StepRecording] = {}
        self._wanted = wanted
        self._turns: dict[int, int] = {}  # of each step, how many of the same loss came before it
        self._in_a_run = False
        self._dropped: set[Tensor] = set()  # the results of ops that seemed to be of no step
        self.too_large = 0  # how many steps could not be kept for their size
        self._begin()

    def _begin(self) -> None:
        self._now = StepRecording()
        self._first: Node | None = None
        self._forward_lines: set[Source] = set()
        self._from_gradients: dict[int, Array] = {}  # held, so that their ids are unique
        self._has_updated = False

    def note_step(self, step: int, turn: int) -> None:
        """The backward pass of this step begins."""
        if self._now.steps and self._now.cut:
            self.too_large += 1
        else:
            self._now.steps.append(step)
            self._turns[step] = turn

    def finish(self) -> None:
        """Keep the step that is under way, if it has got as far as its backward pass."""
        recording = self._now
        self._begin()
        recording.close()
        if not recording.steps:
            eager = [scene for scene in recording.scenes if scene.program is None]
            self._dropped = {y for scene in eager for node in scene.nodes for y in node.outputs}
            return
        if recording.trim(self._dropped):
            self.kept.update(dict.fromkeys(recording.steps, recording))
        else:
            self.too_large += len(recording.steps)
        self._dropped = set()
        self._thin_out()

    def _thin_out(self) -> None:
        wanted = list(dict.fromkeys(self._wanted()))

        def worth(step: int) -> tuple[float, ...]:
            """Of the others, every second goes first, then every second of the rest..."""
            turn = self._turns[step]
            if step in wanted:
                return 1, -wanted.index(step)
            return 0, (turn & -turn) or float("inf"), -step

        ranked = sorted(self.kept, key=worth, reverse=True)[:MOST_KEPT]
        while sum(r.weight for r in {self.kept[step] for step in ranked}) > MOST_BYTES:
            ranked.pop()
        self.kept = {step: self.kept[step] for step in sorted(ranked)}
        self._turns = {step: self._turns[step] for step in ranked}

    def _starts_a_step(self, node: Node, inputs: Sequence[Array]) -> bool:
        if not self._now.steps:
            # A long pass over test data must leave room for the step that follows it.
            return self._now.is_half_full and self._repeats_the_first(node)
        if node.operator.phase != "forward":
            return False
        if self._repeats_the_first(node):
            return True
        is_new = self._has_updated or node.operator.source in self._forward_lines
        return is_new and not self._reads_a_gradient(node, inputs)

    def _repeats_the_first(self, node: Node) -> bool:
        first = self._first
        return bool(first and (first.op, first.operator.source) == (node.op, node.operator.source))

    def _reads_a_gradient(self, node: Node, inputs: Sequence[Array]) -> bool:
        pairs = zip(node.inputs, inputs)
        return any(id(a) in self._from_gradients and x.role != "parameter" for x, a in pairs)

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        if not self._in_a_run and self._starts_a_step(node, inputs):
            self.finish()
        phase = node.operator.phase
        self._first = self._first or node
        self._has_updated |= phase == "update"
        if not self._now.steps:
            self._forward_lines.add(node.operator.source)
        elif phase == "backward" or (phase == "forward" and self._reads_a_gradient(node, inputs)):
            # Past the end of a full recording, the arrays are not worth their memory.
            self._from_gradients.update((id(a), None if self._now.cut else a) for a in outputs)
        self._now.ran(node, inputs, outputs)

    def run_started(self, program: Program) -> None:
        """A run may be a whole step, or a part of an eager one: its forward pass, or its update."""
        phases = {node.operator.phase for node in program.nodes}
        is_whole = any(node.op.name == "seed_gradient" for node in program.nodes)
        is_forward = "forward" in phases and (self._has_updated or phases == {"forward"})
        if is_whole or (is_forward if self._now.steps else self._now.is_half_full):
            self.finish()
        self._in_a_run = True
        self._now.run_started(program)

    def run_ended(self) -> None:
        self._in_a_run = False
        self._now.run_ended()

    def turn_started(self, turn: int) -> None:
        self._now.turn_started(turn)

    def turn_ended(self) -> None:
        self._now.turn_ended()
