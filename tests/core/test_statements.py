"""Views and errors quote the statements that ran ops, and nothing that stands around them."""

import copy
import json
import pickle
import runpy

import pytest

import teachflow as flow
from teachflow.core.source import Source, user_source

CASES = {
    "key = 'secret'\ny = w * 2  # secret\n# secret": ["y = w * 2"],
    "key = '密码密码 secret'; y = w * 2; key = 'secret'": ["y = w * 2"],
    "y = w * 2; key = 'secret'; z = y + 1": ["y = w * 2; z = y + 1"],
    "y = (  # secret\n  # secret\n  w\n  * 2\n); key = 'secret'": ["y = (", "  w", "  * 2", ")"],
    "key = '''\nsecret'''; y = w * len('''#;\n:''')": ["y = w * len('''#;", ":''')"],
    "y = w \\\n  * 2": ["y = w", "  * 2"],
    "if w > 0: key = 'secret'": ["if w > 0:"],
    "if w > 0: y = w * 2": ["if w > 0: y = w * 2"],
    "if 'secret': y = w * 2": ["y = w * 2"],
    "if not 'secret':\n  pass\nelif (w[:1] > 0\n):\n  key = 'secret'": ["elif (w[:1] > 0", "):"],
    "for row in w:\n  key = 'secret'": ["for row in w:"],
    "for f in lambda: w * 2, int: key = 'secret'; f()": ["for f in lambda: w * 2, int:"],
    "match w * 2:\n  case _: key = 'secret'": ["match w * 2:"],
    "def f(y=w * 2):\n  'secret'": ["def f(y=w * 2):"],
    "def f(key='secret'):\n  'secret'\n  return w * 2\nf('secret')": ["return w * 2"],
    "y: object = {1: w * 2}": ["y: object = {1: w * 2}"],
    "key = 'secret'; text = f'{w * 2!r:>9};'": ["text = f'{w * 2!r:>9};'"],
}


@pytest.fixture
def recorded(tmp_path):
    def record(code, newline="\n"):
        (tmp_path / "train.py").write_text(code, encoding="utf-8", newline=newline)
        names = {"w": flow.Tensor([1.0]), "flow": flow}
        with flow.record() as recording:
            runpy.run_path(str(tmp_path / "train.py"), names)
        return recording

    return record


def listed(recording):
    return [text for _, text in flow.show(recording).drawing.data["listings"][0]["lines"]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("code", CASES)
def test_a_stepper_has_whole_statements_and_no_more(recorded, code, newline):
    recording = recorded(code, newline)
    view = flow.show(recording)
    assert listed(recording) == CASES[code]
    assert "secret" not in view.drawing.page() + view.drawing.svg()
    assert "secret" not in json.dumps(view._repr_mimebundle_())


def test_a_branch_that_was_traced_quotes_its_header(recorded):
    code = """from teachflow.dialects import tensorflow as tf
@tf.function
def f(x):
    if x > 0:  # secret
        key = 'secret'; x = x * 2
    return x
f(tf.constant(1.0))"""
    recording = recorded(code)
    assert listed(recording)[:2] == ["if x > 0:", "    x = x * 2"]
    assert "secret" not in flow.show(recording).drawing.page()


def test_a_file_that_was_edited_after_it_ran_is_not_quoted(recorded, tmp_path):
    recording = recorded("y = w * 2")
    (tmp_path / "train.py").write_text("password = 'secret'")
    assert "secret" not in flow.show(recording).drawing.page()


def test_a_line_that_is_a_whole_function_quotes_its_body(tmp_path):
    (tmp_path / "op.py").write_text("def forward(x): return 2 * x\n")
    assert Source(str(tmp_path / "op.py"), 1).text == "return 2 * x"


def test_an_error_quotes_its_statement_alone(recorded):
    with pytest.raises(flow.TeachflowError) as caught:
        recorded("key = 'secret'; y = w @ flow.Tensor([1.0, 2.0])  # secret")
    assert "line 1:  y = w @ flow.Tensor([1.0, 2.0])\n" in f"{caught.value}\n"


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_means_the_same_statement(copied):
    _ = 1; source = user_source()  # fmt: skip  # noqa: E702
    assert copied(source) == source and copied(source).text == "source = user_source()"
