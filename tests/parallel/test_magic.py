"""`%%mpiexec`, in a real kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from teachflow import extras
from teachflow.core.errors import UsageError
from teachflow.notebook import jobs
from tests.support.launching import mpiexec_or_skip

CELL = """%%mpiexec -n 2
import teachflow, beside
from teachflow.notebook.jobs import send_to_notebook
rank = teachflow.parallel.rank()
print(beside.WORDS[rank], "{rank}")
send_to_notebook([0.0] * (3 + rank))
teachflow.ops.all_reduce(0)
assert rank == 0, "wrong rank"
"""


def test_it_shows_each_ranks_words_and_views_and_then_the_failure(tmp_path):
    mpiexec_or_skip()
    (tmp_path / "beside.py").write_text("WORDS = ['零', '一']", "utf-8")
    cells = [nbformat.v4.new_code_cell(source) for source in ("%load_ext teachflow", CELL)]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=tmp_path)
    outputs = notebook.cells[1].outputs

    lines = "".join(output.get("text", "") for output in outputs).splitlines()
    assert lines[:3] == ["rank 0 | 零 {rank}", "rank 1 | 一 {rank}", "rank 1 | Rank 1 failed."]
    assert 'rank 1 |   File "cell.py", line 8, in <module>' in lines
    assert lines[-1] == "rank 1 | AssertionError: wrong rank"
    first, second = (output.data["text/plain"] for output in outputs if "data" in output)
    assert "[3]" in first and "[4]" in second
    told = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(outputs[-1].traceback)).splitlines()
    assert told[0] == "JobError: The job stopped, with status 1."
    assert told[1].startswith("  Fix:")


@pytest.mark.parametrize("line", ["", "2", "-n 0", "-n 17", "-n two", "-n 2 -hosts other"])
def test_it_takes_only_a_small_number_of_processes(line):
    with pytest.raises(UsageError, match="Write %%mpiexec -n 2"):
        jobs.mpiexec(line, "pass")


def test_without_the_extra_it_gives_a_one_line_hint(monkeypatch):
    hint = r'\n[^\n]*pip install "teachflow\[mpi\]"$'
    monkeypatch.setattr(jobs.shutil, "which", lambda *name, **where: None)
    with pytest.raises(ModuleNotFoundError, match=hint):
        jobs.mpiexec("-n 2", "pass")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match="needs the package mpi4py"):
        jobs.mpiexec("-n 2", "pass")


def test_only_a_cell_of_a_job_can_send_a_view():
    with pytest.raises(UsageError, match=r"teachflow\.show"):
        jobs.send_to_notebook([1.0])


def test_long_errors_are_wrapped_between_words_and_output_is_left_alone(tmp_path):
    (tmp_path / "0.out").write_text("x " * 60)
    (tmp_path / "0.err").write_text(f"{'word ' * 16}program\napplication called MPI_Abort\n")
    assert jobs._printed(tmp_path, 0) == ["x " * 60, ("word " * 16).strip(), "    program"]
