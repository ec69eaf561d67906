"""Words are joined, measured and wrapped as their language needs, and data stays in English."""

import textwrap

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.languages import writing_in
from teachflow_widgets.chart import Trend
from teachflow_widgets.curve import draw_curve
from teachflow_widgets.numbers import table
from teachflow_widgets.playground import Panel
from teachflow_widgets.prose import note_width, sentences, wrapped
from tests.support.language import search


@pytest.fixture
def chinese(tmp_path):
    with writing_in("zh", tmp_path):
        yield


def test_only_a_narrow_full_stop_gets_a_space_after_it():
    assert sentences("One.", "", "二。", "Three.", "") == "One. 二。Three."


def test_a_chinese_character_is_as_wide_as_it_is_high():
    assert note_width("损失 loss", 6) == 2 * 11 + 5 * 6


def test_english_is_wrapped_as_textwrap_does():
    words = "The loss is diverging: it has grown a hundred-fold."
    assert wrapped(words, 20) == textwrap.wrap(words, 20)


@pytest.mark.parametrize("letters", range(18, 40))
def test_chinese_is_wrapped_without_splitting_a_name_or_stranding_a_mark(letters):
    words = "损失“d_loss”在第 1,235 步变成了 NaN。用 check_numerics() 可以找到（产生它的）算子。"
    lines = wrapped(words, letters)
    assert "".join(lines).replace(" ", "") == words.replace(" ", "")
    assert all(note_width(line, 5.5) <= 5.5 * letters for line in lines)
    assert not any(line[0] in "。”）" or line[-1] in "“（" for line in lines)
    assert any("check_numerics()" in line for line in lines)


def test_a_name_longer_than_a_line_is_broken():
    assert wrapped("损失" + "x" * 10, 4) == ["损失", "xxxx", "xxxx", "xx"]


def test_a_tables_range_and_mean_are_separate_notes(chinese):
    assert table("x", np.arange(9.0)).notes == ("9 个中的前 3 个", "0 到 8", "均值 4")


def test_the_loss_alone_has_a_title_and_no_label(chinese):
    assert draw_curve([3.0, 2.0]).picture.elements.count("损失") == 1


def test_a_warning_names_its_loss(chinese):
    assert Trend([1.0, np.nan]).divergence().startswith("损失在第 2 步")
    assert Trend([1.0, np.nan], name="d").divergence().startswith("损失“d”在第 2 步")


def test_a_beams_keys_and_fates_stay_english(chinese):
    data = flow.show(search()).drawing.data
    assert set(data) == {"prefix", "frames"} and data["frames"][0]["paths"][0][0] == "kept"


def test_a_layout_is_not_shared_between_languages(tmp_path):
    w = flow.Parameter([1.0], "w")
    with flow.record() as recording:
        ops.tanh(w)
    assert ">parameter<" in flow.show(recording).drawing.picture.elements
    with writing_in("zh", tmp_path):
        assert ">参数<" in flow.show(recording).drawing.picture.elements


def test_the_playgrounds_state_is_bold_and_its_words_bring_their_font(chinese):
    panel = Panel(print)
    panel.report(playing=False, steps=1200, problem="", hint="<提示>")
    assert "<b>已暂停</b>，第 1,200 步" in panel._status.value
    assert "&lt;提示&gt;" in panel._hint.value and "@font-face" in panel._hint.value
