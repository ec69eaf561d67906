"""`record()`, which keeps each op with its values, so that the stepper can replay them.

>>> with record() as recording:
...     y = Tensor([1.0, 2.0]) * 3
>>> recording.events[0].outputs[0].value
array([3., 6.], dtype=float32)
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import groupby
from typing import Any, NamedTuple

from teachflow.core.display import SavesItsView
from teachflow.core.errors import TeachflowError
from teachflow.core.grouping import Phase
from teachflow.core.program import Node, Program
from teachflow.core.source import Source, ipython_shell
from teachflow.core.tensor import Tensor
from teachflow.core.watch import Observer
from teachflow.watching.naming import Namer
from teachflow.watching.steps import Step, steps
from teachflow_kernels.arrays import Array, Opaque, host_copy
from teachflow_kernels.text import readable


class Value(NamedTuple):
    name: str
    shape: tuple[int, ...]
    value: Any  # a NumPy array


@dataclass(eq=False)
class Event:
    """One operator, run once."""

    op: str
    phase: Phase
    filename: str
    line: int
    inputs: list[Value]
    outputs: list[Value]
    formula: str
    turns: tuple[int, ...]  # of the loops around it, outermost first
    step: Step = field(repr=False)
    arrays: dict[Tensor, Any] = field(repr=False)  # of every tensor that its nodes touched

    @property
    def source(self) -> Source:
        return self.step.operator.source


class _Record(NamedTuple):
    node: Node
    turns: tuple[int, ...]
    values: dict[Tensor, Any]
    unchanged: bool


@dataclass(eq=False)
class Scene:
    """One run of a Program, or one turn of an eager training loop."""

    program: Program | None
    nodes: list[Node]
    records: list[_Record] = field(default_factory=list)

    @property
    def trains(self) -> bool:
        return any(record.node.operator.phase == "backward" for record in self.records)

    def starts_over_with(self, node: Node) -> bool:
        if self.program is not None or not self.nodes or node.operator.phase != "forward":
            return False
        first = self.nodes[0]
        return node.op is first.op and node.operator.source == first.operator.source and self.trains

    @property
    def events(self) -> list[Event]:
        step_of = {node: step for step in _all_steps(self.nodes) for node in step.nodes}
        runs = groupby(self.records, key=lambda record: (step_of[record.node], record.turns))
        return [_event(step, turns, list(records)) for (step, turns), records in runs]


class Failure(NamedTuple):
    """What ended a recording early. If it happened in an op, `event` has that op's inputs."""

    message: str
    scene: Scene | None = None
    event: Event | None = None


class Recording(Observer, SavesItsView):
    """Keeps every op that runs, with its values, until it has `max_ops` or `max_bytes` of them."""

    shows_failure = False  # in a notebook, where the line that would show it is never reached

    def __init__(self, max_ops: int = 5000, max_bytes: int = 256_000_000) -> None:
        self.max_ops, self.max_bytes = max_ops, max_bytes
        self._turns: list[int] = []
        self._running: Program | None = None
        self.clear()

    def clear(self) -> None:
        self.scenes: list[Scene] = []
        self.cut = False  # whether more ran than the budget had room for
        self._ops = self._bytes = 0
        self._scene: Scene | None = None
        self._copies: dict[int, tuple[Array, Any]] = {}
        self._namer = Namer()
        self.failure: Failure | None = None
        self._mishap: tuple[BaseException, Scene, _Record] | None = None
        self._events: list[Event] | None = None

    @property
    def events(self) -> list[Event]:
        if self._events is None:
            self._namer.finish()
            self._events = [event for scene in self.scenes for event in scene.events]
        return self._events

    def run_started(self, program: Program) -> None:
        self._running, self._scene = program, None

    def run_ended(self) -> None:
        self._running, self._scene, self._turns = None, None, []

    def turn_started(self, turn: int) -> None:
        self._turns.append(turn)

    def turn_ended(self) -> None:
        self._turns.pop()

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        if self._ops >= self.max_ops or self._bytes >= self.max_bytes:
            self.cut = True
            self._namer.finish()
            return
        scene = self._scene_for(node)
        if scene.program is None:
            self._namer.saw(node)
        pairs = zip([*node.inputs, *node.outputs], [*inputs, *outputs])
        values = {tensor: self._copy(array) for tensor, array in pairs}
        unchanged = len(outputs) == 1 and len(inputs) > 0 and outputs[0] is inputs[0]
        if scene.program is None:
            scene.nodes.append(node)  # first, so that an interrupt leaves no record without it
        scene.records.append(_Record(node, tuple(self._turns), values, unchanged))
        self._ops, self._events = self._ops + 1, None

    def _scene_for(self, node: Node) -> Scene:
        scene = self._scene
        if scene is None or scene.starts_over_with(node):
            scene = self._scene = self._new_scene()
            self.scenes.append(scene)
            self._copies.clear()  # the user may have refilled an array since the last run
            self._namer.finish()
            self._namer = Namer()
        return scene

    def _new_scene(self) -> Scene:
        return Scene(self._running, list(self._running.nodes) if self._running else [])

    def failed(self, node: Node, inputs: Sequence[Array], error: BaseException) -> None:
        if self._mishap and _led_to(self._mishap[0], error):
            return  # a loop fails because an op in its body has
        scene = self._scene
        if scene is None or self.cut or scene.starts_over_with(node):
            scene = self._new_scene()
        if scene.program is None:
            self._namer.saw(node)
        arrays = {x: readable(host_copy(array)) for x, array in zip(node.inputs, inputs)}
        self._mishap = error, scene, _Record(node, tuple(self._turns), arrays, False)

    def _failure(self, error: BaseException) -> Failure:
        if not (self._mishap and _led_to(self._mishap[0], error)):
            return Failure(_in_words(error))
        _, scene, record = self._mishap
        if scene.program is None and record.node not in scene.nodes[-1:]:
            scene.nodes.append(record.node)
        [step] = steps([record.node])
        event = _event(replace(step, outputs=[]), record.turns, [record])
        return Failure(_in_words(error), scene, event)

    def _copy(self, array: Array) -> Any:
        if id(array) not in self._copies:
            self._copies[id(array)] = array, readable(host_copy(array))  # held, so its id is unique
            self._bytes += getattr(array, "nbytes", 0)
        return self._copies[id(array)][1]

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        self._copies.clear()
        self._namer.finish()
        error = exception[1]
        if isinstance(error, Exception | KeyboardInterrupt):
            self.failure = self._failure(error)
        self._mishap = None
        if self.shows_failure and self.failure and (self.scenes or self.failure.event):
            _display_in_a_notebook(self)

    def __repr__(self) -> str:
        return f"<Recording of {len(self.events)} steps{', cut short' if self.cut else ''}>"


def record(max_ops: int = 5000, max_bytes: int = 256_000_000) -> Recording:
    """Record whatever runs inside `with record() as recording:`, in any dialect."""
    recording = Recording(max_ops, max_bytes)
    recording.shows_failure = True
    return recording


def _display_in_a_notebook(recording: Recording) -> None:
    if ipython_shell():
        import_module("IPython.display").display(recording)


def _led_to(cause: BaseException, error: BaseException | None) -> bool:
    """On its way out an error may be explained, and then translated by a dialect."""
    while error is not None and error is not cause:
        error = error.__context__
    return error is cause


def _in_words(error: BaseException) -> str:
    if isinstance(error, TeachflowError):
        return f"{error.problem}\nFix: {error.fix}" if error.fix else error.problem
    return f"{type(error).__name__}: {str(error)[:300]}".rstrip(": ")


def _all_steps(nodes: Sequence[Node]) -> Iterator[Step]:
    for step in steps(nodes):
        yield step
        for body in step.bodies:
            yield from _all_steps(body.nodes)


def _event(step: Step, turns: tuple[int, ...], records: list[_Record]) -> Event:
    values = {tensor: array for record in records for tensor, array in record.values.items()}

    def seen(tensors: list[Tensor]) -> list[Value]:
        arrays = [(t.label, values[t]) for t in tensors if t in values]
        return [Value(name, a.shape, a) for name, a in arrays if not isinstance(a, Opaque)]

    operator = step.operator
    unchanged = {record.node for record in records if record.unchanged}
    # A value that is passed on under its own name would read `x = x`, which tells nobody anything.
    idle = {node.outputs[0] for node in unchanged if node.outputs[0].name == node.inputs[0].name}
    step = replace(step, outputs=[y for y in step.outputs if y not in idle] or step.outputs)
    formula = step.formula(unchanged)
    inputs, outputs = seen(step.inputs), seen(step.outputs)
    name, phase = operator.name, operator.phase
    return Event(name, phase, *operator.source, inputs, outputs, formula, turns, step, values)
