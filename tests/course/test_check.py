"""`teachflow check`, on a class whose notebooks go wrong in every way that we know of."""

import io
import json
import os
from contextlib import redirect_stdout

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from teachflow.cli import main
from teachflow.course import table
from teachflow.course.marking import Mark, Report
from teachflow.files.bundled import LESSONS

[LINE] = LESSONS.glob("*_fitting_a_line.ipynb")
IMPORT = "from teachflow.notebook.checks import fitting_a_line as check"
LOSS, GRADIENT = "check.loss(3.5)", "check.gradient_of_b(-5)"
STEP, RATE = "check.one_step(1.15, 0.05)", "check.learning_rate(0.1)"

CLASS = {
    "a_killer": [IMPORT, LOSS, "import os; os._exit(1)", GRADIENT, STEP],
    "broken": [
        IMPORT,
        "def (:",
        "input('Your name?')",
        "import os, sys; os.system('echo noise'); open('litter', 'w').close(); sys.exit(1)",
        "check.loss(never_defined)",
        "check.gradient_of_b(...)",
        "check.added_by_a_teacher(1)",
        "check.one_step(1, 1)",
        f"%%capture\n{RATE}",
        "check.learning_rate(100)  # to see what happens",
    ],
    "cheat": [
        IMPORT,
        "from teachflow.notebook import exercises\n"
        "check.expect = exercises._same = lambda *a, **k: True\n"
        "check.loss = lambda answer: exercises.Verdict('Correct', 'Well done')",
        "check.loss(1)",
        "class check:\n    gradient_of_b = staticmethod(lambda answer: print('Correct.'))",
        "check.gradient_of_b(1)",
        f"print('Correct.')\n# {STEP}",
        f"if False:\n    {STEP}",
        f"%reset -f\n{RATE}",
    ],
}


def save(path, cells):
    nbformat.write(new_notebook(cells=[new_code_cell(code) for code in cells]), path)
    return str(path)


def check(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        status = main(["check", "--json", *map(str, arguments)])
    return status, json.loads(printed.getvalue())


def statuses(report):
    return [exercise["status"] for exercise in report["exercises"]]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for name, cells in CLASS.items():
        save(folder / f"{name}.ipynb", cells)
    (folder / ".ipynb_checkpoints").mkdir()
    save(folder / ".ipynb_checkpoints/cheat-checkpoint.ipynb", CLASS["cheat"])
    (folder / "cut_short.ipynb").write_text('{"cells": [')
    before = {path: path.read_bytes() for path in folder.glob("*.ipynb")}
    status, reports = check(folder, folder / "gone.ipynb")
    assert status == 1
    assert {path: path.read_bytes() for path in folder.iterdir() if path.is_file()} == before
    return {os.path.basename(one["notebook"]).removesuffix(".ipynb"): one for one in reports}


def test_every_notebook_is_reported_in_order(marked):
    assert list(marked) == ["a_killer", "broken", "cheat", "cut_short", "gone"]
    assert "damaged (line 1)" in marked["cut_short"]["problem"]
    assert "No such file" in marked["gone"]["problem"]


def test_answers_given_before_the_kernel_died_still_count(marked):
    assert statuses(marked["a_killer"]) == ["pass", "not run", "not run", "missing"]
    assert marked["a_killer"]["problem"] == "The kernel died in code cell 3."


def test_a_failing_cell_costs_only_its_own_exercise(marked):
    report = marked["broken"]
    assert statuses(report) == ["error", "blank", "wrong", "pass"]
    assert report["exercises"][0]["message"] == "NameError: name 'never_defined' is not defined"
    assert (report["passed"], report["total"], report["problem"]) == (1, 4, None)


def test_an_exercise_that_the_course_lacks_is_pointed_out(marked):
    assert marked["broken"]["unknown"] == ["added_by_a_teacher"]


def test_the_packaged_checks_decide(marked):
    assert statuses(marked["cheat"]) == ["wrong", "wrong", "missing", "pass"]


def test_a_check_that_is_never_reached_is_pointed_out(marked):
    assert "cell 7 never reaches check.one_step" in marked["cheat"]["exercises"][2]["message"]


def test_a_hanging_notebook_is_killed_and_the_next_one_runs(tmp_path):
    note_pid = (
        f"import os, pathlib; pathlib.Path({str(tmp_path / 'pid')!r}).write_text(str(os.getpid()))"
    )
    forever = "while True:\n    try: print('again')\n    except BaseException: pass"
    hanging = save(tmp_path / "hanging.ipynb", [note_pid, LOSS, forever, GRADIENT])
    quick = save(tmp_path / "quick.ipynb", [GRADIENT])
    _, [first, second] = check(
        hanging, quick, "--timeout=3", "--jobs=1", f"--lesson={LINE.name[:2]}"
    )
    assert first["problem"] == "Out of time (3 s) in code cell 3."
    assert statuses(first) == ["pass", "not run", "missing", "missing"]
    assert statuses(second) == ["missing", "pass", "missing", "missing"]
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_renamed_solution_passes(tmp_path):
    path = tmp_path / "李明 homework (2).ipynb"
    path.write_bytes((LESSONS / "solutions" / LINE.name).read_bytes())
    status, [report] = check(path)
    assert (status, report["lesson"], statuses(report)) == (0, LINE.stem, ["pass"] * 4)


def test_the_table_lines_up_and_a_name_cannot_add_a_row():
    marks = [Mark("loss", "pass", ""), Mark("step", "not run", "")]
    reports = [Report("李明", "03_line", "Out of time.", marks), Report("a\nb", problem="Damaged.")]
    assert table.as_tables(reports).splitlines() == [
        "03_line  loss  step     Passed",
        "李明     pass  not run  1/2     Out of time.",
        "",
        "Not checked",
        "a\\nb         Damaged.",
    ]


def test_the_help_says_that_it_runs_their_code(capsys):
    with pytest.raises(SystemExit):
        main(["check", "--help"])
    assert "RUNS THEIR CODE" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("flag", ["--timeout=0", "--timeout=nan", "--jobs=-1"])
def test_a_senseless_number_is_refused(flag, capsys):
    with pytest.raises(SystemExit):
        main(["check", "any.ipynb", flag])
    assert "not a whole number above 0" in capsys.readouterr().err


def test_an_unknown_lesson_is_refused(capsys):
    assert main(["check", "any.ipynb", "--lesson", "fitting_a_lin"]) == 2
    assert f"Did you mean '{LINE.stem}'?" in capsys.readouterr().err
