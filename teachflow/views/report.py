"""Gathers and writes the page of `teachflow run --report`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from teachflow.core.errors import UsageError
from teachflow.core.program import Node, Program
from teachflow.files.writing import check_writable, write_file
from teachflow.views.curves import apart
from teachflow.views.graph import Graph
from teachflow.views.show import destination
from teachflow.views.stepper import draw_scenes
from teachflow.watching.losses import LossObserver
from teachflow.watching.recording import Recording, Scene
from teachflow_kernels.arrays import Array
from teachflow_widgets.curve import draw_curve
from teachflow_widgets.graph.draw import draw_graph
from teachflow_widgets.report import Section, report_page
from teachflow_widgets.translation import tr


class FirstTrainingStep(Recording):
    """Keeps the first scene that has a backward pass, however much ran before it."""

    found: Scene | None = None
    _done = False

    def run_started(self, program: Program) -> None:
        self._done = self.found is not None
        if not self._done:
            self.clear()
            super().run_started(program)

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        if self._done:
            return
        if self.found is None and self.cut and self._running is None:
            self.clear()  # eager code has filled the budget without training
        if self.found and self._running is None:
            # Eager code marks no end of a step, but soon it starts over or differentiates again.
            self._done = self.found.starts_over_with(node) or node.op.name == "seed_gradient"
            if self._done:
                _drop_next_forward_pass(self.found)
                return
        super().ran(node, inputs, outputs)
        if node.operator.phase == "backward":
            self.found = self.found or self.scenes[-1]

    def failed(self, node: Node, inputs: Sequence[Array], error: BaseException) -> None:
        """An op that fails, perhaps much later, is no part of this step. It has its own section."""

    def run_ended(self) -> None:
        self._done = self.found is not None
        super().run_ended()


def _drop_next_forward_pass(scene: Scene) -> None:
    if any(node.operator.phase == "update" for node in scene.nodes):
        while scene.nodes[-1].operator.phase == "forward":
            del scene.nodes[-1], scene.records[-1]


@contextmanager
def report(path: str | PathLike[str]) -> Iterator[None]:
    """Watch whatever runs inside, and write one page about it, even if it fails or exits."""
    path = destination(path).absolute()  # the script may change directory
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report cannot be {path.name!r}.", "End its name with .html.")
    check_writable(path)  # if it cannot be written, say so before an hour of training
    everything, training, run = Recording(), FirstTrainingStep(), LossObserver()
    name, ending = Path(sys.argv[0]).name, None
    try:
        with everything, training, run:
            yield
    except BaseException as error:
        ending = error
        raise
    finally:
        sections = _sections(everything, training, run)
        page = report_page(name, sections, *_outcome(ending))
        write_file(path, page.encode(errors="backslashreplace"))


def _outcome(ending: BaseException | None) -> tuple[str, bool]:
    """How the script ended, and whether that is a failure."""
    if ending is None:
        return tr("The script ran to its end."), False
    if not isinstance(ending, SystemExit):
        error = f"{type(ending).__name__}: {ending}".rstrip(": ")
        return f"{tr('The script stopped early.')}\n{error}", True
    if isinstance(ending.code, int | None):
        return _exited(int(ending.code or 0)), bool(ending.code)
    return f"{_exited(1)}\n{ending.code}", True


def _exited(status: int) -> str:
    return tr("The script exited with status {status}.", status=status)


def _sections(
    everything: Recording, training: FirstTrainingStep, run: LossObserver
) -> list[Section]:
    how = tr("Go op by op with the buttons, the slider or the arrow keys, or click an op.")
    failure = everything.failure
    if training.found:
        scenes = [training.found]
        steppers = [Section(tr("First training step"), how, draw_scenes(scenes, training.cut))]
        if failure and failure.scene:
            drawing = draw_scenes([failure.scene], failure=failure)
            about = tr("The op that failed, and its inputs.")
            steppers.append(Section(tr("Where it stopped"), about, drawing))
    else:
        scenes = everything.scenes
        steppers = [Section(tr("What ran"), how, draw_scenes(scenes, everything.cut, failure))]
    nodes = max((scene.nodes for scene in scenes), key=len, default=[])
    graph, curve = draw_graph(Graph(nodes).ops), draw_curve(run.losses, apart=apart(run))
    return [
        Section(
            tr("Graph"), tr("Each op, and the shape and dtype of what flows between them."), graph
        ),
        *steppers,
        Section(tr("Loss curve"), tr("The loss that each backward pass started from."), curve),
    ]
