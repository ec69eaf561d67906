import ast
import inspect

import pytest

from teachflow.course import notebooks
from teachflow.files.bundled import LESSONS
from teachflow.notebook.excerpts import Moved, excerpt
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
def test_lines_that_are_gone_are_said_to_have_moved(arguments):
    shown = excerpt(*arguments)
    for text in (repr(shown), shown._repr_markdown_()):
        assert "has moved" in text and arguments[0] in text and "--restore" in text


def quotations():
    for path in sorted(LESSONS.rglob("*.ipynb")):
        for code in notebooks.read(path).code if ".ipynb_checkpoints" not in path.parts else []:
            if "excerpt(" in code:
                yield from (
                    (path.name, [ast.literal_eval(argument) for argument in call.args])
                    for call in ast.walk(ast.parse(code))
                    if isinstance(call, ast.Call) and ast.unparse(call.func) == "excerpt"
                )


def test_no_lesson_of_ours_quotes_a_passage_that_has_moved():
    found = list(quotations())
    assert len(found) > 25
    assert [(name, given) for name, given in found if isinstance(excerpt(*given), Moved)] == []
