"""The form in which lessons are stored. nbval checks that their outputs are still true."""

import copy
import re

import nbformat
import pytest

from lessons.store import execute
from teachflow.files.bundled import LESSONS
from teachflow.notebook._reruns import NOTICE
from tests.support.launching import mpiexec_or_skip
from tests.support.pretrained import GPT2_LESSON, name_or_skip

NUMBERED = sorted(path.name for path in LESSONS.glob("[0-9][0-9]_*.ipynb"))
PAGES = ["start.ipynb", *NUMBERED]
ALL = [*PAGES, *(f"solutions/{name}" for name in NUMBERED)]
RUN = [pytest.param(n, marks=[pytest.mark.pretrained] * (n == GPT2_LESSON)) for n in NUMBERED]

# These train for long, or have cells that each go on from the one before.
IN_ORDER_ONLY = (
    "project_|readers|saving|optimizers|seeing_clothes|language_model|model_and_callbacks"
    "|backpropagation|playground|goes_wrong|places|several_processes|shipping|convolution|next_word"
)
GOING_BACK = [case for case in RUN if not re.search(IN_ORDER_ONLY, case.values[0])]


def read(name):
    return nbformat.read(LESSONS / name, as_version=4)


def read_to_run(name):
    if name == GPT2_LESSON:
        name_or_skip("distilbert/distilgpt2")
    return read(name)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def exercises(notebook):
    """The cells that end in a check, by the name of that check."""
    calls = [(re.search(r"^check\.(\w+)\(", c.source, re.M), c) for c in code_cells(notebook)]
    return {call[1]: cell for call, cell in calls if call}


def printed_after(topic, code, before=""):
    """What this code prints, when it is run after the whole of a lesson."""
    [lesson] = [read(name) for name in NUMBERED if name[3:] == f"{topic}.ipynb"]
    lesson.cells.insert(0, nbformat.v4.new_code_cell(before))
    lesson.cells.append(nbformat.v4.new_code_cell(code))
    execute(lesson)
    return lesson.cells[-1].outputs[0].text


def verdicts(notebook):
    return [cell.outputs[-1].data["text/plain"] for cell in exercises(notebook).values()]


@pytest.mark.parametrize("name", ALL)
def test_it_is_stored_as_one_clean_run(name):
    notebook = read(name)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        failed = any(output.output_type == "error" for output in cell.outputs)
        assert failed == ("raises-exception" in cell.metadata.get("tags", [])), cell.source
        assert not any(output.get("name") == "stderr" for output in cell.outputs), cell.source


@pytest.mark.parametrize("name", ALL)
def test_it_is_small_and_holds_no_widget_or_local_path(name):
    text = (LESSONS / name).read_text(encoding="utf-8")
    assert len(text.encode()) < 1_500_000
    assert "vnd.jupyter.widget" not in text
    assert "widgets" not in read(name).metadata
    assert not re.search(r"site-packages|ipykernel_\d|[\s\"'(]/(home|Users|tmp|work|root)/", text)


@pytest.mark.parametrize("name", ALL)
def test_its_links_lead_somewhere(name):
    targets = re.findall(r"\]\(([^)]+\.ipynb)\)", prose(read(name)))
    assert targets
    assert [target for target in targets if not ((LESSONS / name).parent / target).exists()] == []


@pytest.mark.parametrize("name", PAGES)
def test_it_has_a_picture(name):
    outputs = [output for cell in code_cells(read(name)) for output in cell.outputs]
    assert any({"image/png", "image/svg+xml"} & set(output.get("data", {})) for output in outputs)


def test_the_start_page_lists_every_lesson_in_order():
    assert re.findall(r"\]\((\d\d_\w+\.ipynb)\)", prose(read("start.ipynb"))) == NUMBERED


@pytest.mark.parametrize("name", [name for name in NUMBERED if "_project_" in name])
def test_a_project_has_all_its_parts(name):
    project = read(name)
    for part in (". Project: ", "**Predict.**", "## Recap", "An open question"):
        assert part in prose(project)
    assert any(".seed(" in cell.source for cell in code_cells(project))
    assert 5 <= len(verdicts(project)) == prose(project).count("## Stage ") <= 8
    assert all(verdict.startswith("Your turn") for verdict in verdicts(project))


@pytest.mark.parametrize("name", [name for name in NUMBERED if "_project_" not in name])
def test_a_lesson_has_all_its_parts(name):
    lesson = read(name)
    for part in ("*Topics:*", "**Predict.**", "## Recap", "An open question"):
        assert part in prose(lesson)
    code = "\n".join(cell.source for cell in code_cells(lesson))
    assert ".seed(" in code
    assert "excerpt(" in code
    assert any("raises-exception" in cell.metadata.get("tags", []) for cell in lesson.cells)
    assert len(verdicts(lesson)) >= 3
    assert all(verdict.startswith("Your turn") for verdict in verdicts(lesson))


@pytest.mark.parametrize("name", RUN)
def test_each_solution_passes_when_pasted_into_the_lesson(name):
    lesson, solutions = read_to_run(name), exercises(read(f"solutions/{name}"))
    assert list(solutions) == list(exercises(lesson))
    for check, cell in exercises(lesson).items():
        cell.source = solutions[check].source
    if any(cell.source.startswith("%%mpiexec") for cell in lesson.cells):
        mpiexec_or_skip()
    execute(lesson)
    assert [verdict for verdict in verdicts(lesson) if not verdict.startswith("Correct")] == []


def printed(cell):
    """A cell's output in words, less the clocks, counts and made-up names that change."""
    texts = [o.get("text") or o.get("evalue") or o.data["text/plain"] for o in cell.outputs]
    return [re.sub(r"\d{10}|In\[\d+\]|_\d+", "", text) for text in texts]


@pytest.mark.parametrize("name", GOING_BACK)
def test_going_back_to_an_earlier_cell_gives_the_same_answer(name):
    """Run it all, then each cell again from the bottom up. A change must come with the notice."""
    lesson = read_to_run(name)
    # Lesson 30 adds a Print to an earlier example on purpose, to show that a Program only grows.
    first = [cell for cell in code_cells(lesson) if "layers.Print(" not in cell.source]
    again = [copy.deepcopy(cell) for cell in first[:0:-1] if not cell.metadata.get("tags")]
    for number, cell in enumerate(again):
        cell.id = f"again-{number}"
    lesson.cells = first + again
    execute(lesson)
    before = {cell.source: printed(cell) for cell in first}
    for cell in again:
        assert printed(cell) == before[cell.source] or NOTICE + "\n" in printed(cell), cell.source


@pytest.mark.parametrize("name", ALL)
def test_running_a_cell_again_keeps_the_files_in_its_temporary_folder(name):
    """Python deletes the folder as soon as its name is given to another."""
    for cell in code_cells(read(name)):
        for before, made in re.findall(r"(.*\n)?.*?(\w+) = [\w.]*TemporaryDirectory", cell.source):
            assert before.startswith(f'if "{made}" not in globals():')
