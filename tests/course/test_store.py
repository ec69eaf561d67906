import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from lessons import store


def test_a_failing_notebook_is_reported_and_kept_and_the_others_are_stored(tmp_path, capsys):
    bad, damaged, good = (tmp_path / f"{name}.ipynb" for name in ("bad", "damaged", "good"))
    nbformat.write(new_notebook(cells=[new_code_cell("1"), new_code_cell("1 / 0")]), bad)
    nbformat.write(new_notebook(cells=[new_code_cell("6 * 7")]), good)
    damaged.write_text("{")
    before = bad.read_bytes()

    assert store.main([str(bad), str(damaged), str(good)]) == 1

    failures = capsys.readouterr().err
    assert f"Not stored: {bad}, cell 2 (1 / 0): ZeroDivisionError" in failures
    assert f"Not stored: {damaged}" in failures
    assert bad.read_bytes() == before
    [cell] = nbformat.read(good, as_version=4).cells
    assert (cell.execution_count, cell.outputs[0].data["text/plain"]) == (1, "42")


def test_a_notebook_runs_with_no_other_file_beside_it():
    """As in Colab. Every lesson is run in this way, when its solutions are pasted into it."""
    notebook = new_notebook(cells=[new_code_cell("import os\nos.listdir()")])
    store.execute(notebook)
    assert notebook.cells[0].outputs[0].data["text/plain"] == "[]"
