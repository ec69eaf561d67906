"""The advice to run the cells above, in a kernel started as `teachflow lab` starts it."""

import nbformat
from nbclient import NotebookClient

from teachflow.course.lab import KERNEL_FLAGS

# In the order in which they run, each with whether it gets the advice.
CELLS = {
    "flow.seed(0)": True,
    "%%step\n1": True,
    "net(1)": True,
    "w = w - 1": True,
    "def f(): return features\nf()": True,
    "%%stop\n1": False,
    "weights = 1\nwieghts": False,
    "pirnt(1)": False,
    "true": False,
    "def f(total): return totl\nf(1)": False,
    "def f():\n    count += 1\nf()": False,
    "exec('features', {'__name__': 'library'})": False,
    "raise NameError('mine')": False,
    "1 / 0": False,
    "%load_ext teachflow": False,
    "labels": True,
    "%%step\nlabels": True,
}


def times_advised(cells, flags):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    client = NotebookClient(notebook, kernel_name="python3", allow_errors=True)
    client.extra_arguments = list(flags)
    texts = [[o.get("text", "") for o in cell.outputs] for cell in client.execute().cells]
    return ["".join(text).count("the cells above first") for text in texts]


def test_the_lab_advises_once_and_only_where_a_cell_above_may_help():
    assert dict(zip(CELLS, times_advised(CELLS, KERNEL_FLAGS))) == CELLS


def test_elsewhere_the_extension_brings_the_advice():
    assert times_advised(["labels", "%load_ext teachflow", "labels"], []) == [0, 0, 1]
