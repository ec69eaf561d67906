import inspect

import pytest

from teachflow import TeachflowError
from teachflow.notebook.excerpts import excerpt
from teachflow_kernels.updates import sgd

UPDATES = "teachflow_kernels/updates.py"


def test_an_excerpt_is_the_installed_source_under_its_path():
    markdown = excerpt(UPDATES, "def sgd", "return")._repr_markdown_()
    assert markdown == f"```python\n# {UPDATES}\n{inspect.getsource(sgd)}```"


def test_lines_from_inside_a_function_lose_their_indent():
    assert excerpt(UPDATES, "    return ").code.startswith("return ")


def test_a_folded_block_is_three_dots_and_the_lines_after_it_stay():
    loop = "teachflow/graphs/loops.py", "while carried[0]", "return"
    assert excerpt(*loop, fold=["while"]).code == "while carried[0]: ...\nreturn (*carried, tape)"


@pytest.mark.parametrize(
    "arguments",
    [(UPDATES, "gone", "return"), (UPDATES, "def sgd", "gone"), ("teachflow/gone.py", "a", "b")],
)
def test_lines_that_are_gone_are_refused(arguments):
    with pytest.raises(TeachflowError, match="--restore"):
        excerpt(*arguments)
