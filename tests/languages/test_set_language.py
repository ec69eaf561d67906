import io
import pickle
import warnings

import matplotlib
import matplotlib.pyplot as plt
import pytest

import teachflow as flow
from teachflow.core.errors import UsageError
from teachflow.notebook.checks import a_line
from teachflow.notebook.exercises import exercise, tr
from teachflow_widgets.translation import ntr

FRENCH = """
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\\n"

msgid "It has {n} rows."
msgstr "Il a {nombre} lignes."

msgid "Well done."
msgstr "Très bien."

#, fuzzy
msgid "Try again."
msgstr "Une vieille traduction."

msgid "{n} cat"
msgid_plural "{n} cats"
msgstr[0] "{n} chat"
msgstr[1] "{n} chats"

msgctxt "figure"
msgid "the last"
msgstr "dernier"

msgctxt "figure"
msgid "step {0} of {1}"
msgstr "sur {1} pas, le {0}"
"""


@pytest.fixture(autouse=True)
def english_afterwards():
    with matplotlib.rc_context():
        yield
        flow.set_language("en")
    plt.close("all")


@pytest.fixture
def catalog(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "locale/fr/topic.po").parent.mkdir(parents=True)
    path.write_text(FRENCH, "utf-8")
    return path


def test_a_hint_changes_language_and_its_outcome_does_not():
    english = a_line.loss(6)
    flow.set_language("zh")
    chinese = a_line.loss(6)
    assert chinese.outcome == english.outcome == "Not yet"
    assert repr(chinese).startswith("还不对") and "平" in chinese.message
    flow.set_language("en")
    assert a_line.loss(6) == english


def test_an_error_stays_in_english():
    flow.set_language("zh")
    with pytest.raises(flow.TeachflowError) as caught:
        flow.Tensor([[1.0, 2.0]]) @ flow.Tensor([[1.0, 2.0]])
    assert max(str(caught.value)) < "\u3000"


@pytest.mark.parametrize("language", ["zh-CN", "", "../zh", None])
def test_an_unknown_language_is_refused_and_changes_nothing(language):
    flow.set_language("zh")
    with pytest.raises(UsageError, match="Choose en or zh"):
        flow.set_language(language)
    assert tr("Correct.") == "回答正确。"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_course_adds_a_language(catalog, encoding, newline):
    catalog.write_text(FRENCH, encoding, newline=newline)
    flow.set_language("fr")
    assert exercise(lambda: "Well done.")().message == "Très bien."
    assert [ntr("{n} cat", "{n} cats", n) for n in (0, 1, 2)] == ["0 chat", "1 chat", "2 chats"]
    assert tr("Try again.") == "Try again."


def test_a_slip_in_a_translation_costs_no_mark(catalog):
    flow.set_language("fr")
    verdict = exercise(lambda: tr("It has {n} rows.", n=3))()
    assert (verdict.outcome, verdict.message) == ("Correct", "It has 3 rows.")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (FRENCH.encode("cp1252"), "not UTF-8"),
        (FRENCH.encode("utf-16"), "not UTF-8"),
        (FRENCH.replace('"Très bien."', '"Très\nbien."').encode(), "damaged"),
        (FRENCH.replace('"Très bien."', '"Très bien.').encode(), "damaged"),
        (FRENCH.replace('"Très bien."', "“Très bien.”").encode(), "damaged"),
    ],
    ids=["cp1252", "utf-16", "line break", "no closing quote", "curly quotes"],
)
def test_a_damaged_catalog_is_named(catalog, content, words):
    catalog.write_bytes(content)
    with pytest.raises(flow.TeachflowError, match=rf"topic\.po.*{words}"):
        flow.set_language("fr")


def drawn(label):
    figure, axes = plt.subplots()
    axes.set_title(label)
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing character
        figure.savefig(io.BytesIO())
    return pickle.loads(pickle.dumps(figure)).axes[0].get_title()


def test_a_listed_label_is_translated_and_any_other_is_left(catalog):
    flow.set_language("fr")
    assert drawn("step 3 of 1e-05") == "sur 1e-05 pas, le 3"
    assert drawn("step the last of 4") == "sur 4 pas, le dernier"
    assert drawn("step size of mine") == "step size of mine"
    flow.set_language("en")
    assert drawn("step 3 of 4") == "step 3 of 4"


@pytest.mark.parametrize(
    ("ticks", "shown"),
    [(["2", "the last"], ["2", "dernier"]), (["the last", "word"], ["the last", "word"])],
)
def test_ticks_are_translated_all_together_or_not_at_all(catalog, ticks, shown):
    flow.set_language("fr")
    figure, axes = plt.subplots()
    axes.bar(ticks, [1, 2])
    figure.savefig(io.BytesIO())
    assert [label.get_text() for label in axes.get_xticklabels()] == shown


def test_a_figure_has_a_font_for_chinese():
    flow.set_language("zh")
    assert matplotlib.rcParams["font.family"][1] == "Teachflow Chinese"
    assert drawn("交叉熵，阈值") == "交叉熵，阈值"


@pytest.mark.parametrize("weight", ["bold", "medium", "black"])
def test_text_of_any_weight_draws_without_a_complaint_about_a_chinese_font(weight, caplog):
    flow.set_language("zh")
    figure = plt.figure()
    figure.text(0, 0, "损失 loss", weight=weight, size=13.7)  # matplotlib looks up each size once
    figure.savefig(io.BytesIO())
    assert [message for message in caplog.messages if "DejaVu Sans" not in message] == []
