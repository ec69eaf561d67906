"""The beam's tree, the unrolled layer, and the font that they carry."""

import base64
import io
import re
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from fontTools.ttLib import TTFont

import teachflow as flow
from teachflow_widgets import fonts
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.report import report_page
from teachflow_widgets.words import unrolled
from tests.support.language import Model, search


def written(thing):
    picture = ElementTree.fromstring(flow.show(thing).drawing.svg())
    return [element.text for element in picture.findall(".//{*}text")]


def embedded_font(page):
    return TTFont(io.BytesIO(base64.b64decode(re.search(r"font/otf;base64,([^)]+)", page)[1])))


def test_the_tree_has_every_path_with_its_fate_and_score():
    picture = ElementTree.fromstring(flow.show(search()).drawing.svg())
    twigs = [
        (twig.get("class").split()[1], *(text.text for text in twig.findall(".//{*}text")))
        for twig in picture.findall(".//*[@data-twig]")
    ]
    assert twigs == [
        ("tf-kept", "is", "−0.51"), ("tf-kept", "rains", "−0.92"),
        ("tf-kept", "cold", "−1.43"), ("tf-kept", "late", "−1.56"),
        ("tf-finished", "<e>", "−1.02"), ("tf-dropped", "again", "−3.22"),
        ("tf-finished", "<e>", "−1.43"), ("tf-finished", "<e>", "−1.56"),
    ]  # fmt: skip


def test_a_beam_of_one_is_a_chain():
    assert written(search(beam_size=1))[-2:] == ["−1.43", "it is cold <e>"]


def test_a_large_search_says_what_it_leaves_out():
    words = [f"w{number}" for number in range(10)]
    large = search(
        dict.fromkeys(words, dict.fromkeys(words, 0.1)), "w0", beam_size=10, max_words=45
    )
    texts = written(large)
    assert "and 2 more" in texts
    assert texts[-1] == "The best 8 of 10 results. The tree shows the first 40 words."
    result = flow.show(large).drawing.data["frames"][-1]
    assert (len(result["paths"]), result["unlisted"]) == (8, 2)


@pytest.mark.parametrize("size", [1, 3, 100])
def test_the_picture_has_the_numbers_of_the_ringed_unit(size):
    reading = Model("lstm", "to be", size).unroll()
    unit = flow.show(reading).drawing.data["unit"]
    texts = written(reading)
    shown = [float(text.replace("−", "-")) for text in texts if re.fullmatch(r"−?\d\.\d\d", text)]
    expected = np.array([reading.values[letter][:, unit] for letter in "ifoach"]).T
    assert shown == pytest.approx(expected.ravel(), abs=0.0051)


def test_a_large_layer_says_what_it_leaves_out():
    caption = written(Model("gru", "la " * 41, size=513).unroll())[-1]
    assert "first 40 words" in caption
    assert "first 512 units" in caption


def test_a_picture_carries_its_own_characters_with_their_licence():
    font = embedded_font(flow.show(search({"白": {"日": 1}}, "白")).drawing.svg())
    assert set(map(chr, font.getBestCmap())) == set("白日")
    assert "Adobe" in font["name"].getDebugName(0)
    assert "Open Font License" in font["name"].getDebugName(13)
    assert "font-face" not in flow.show(search()).drawing.svg()


def test_a_report_carries_the_characters_of_its_title_and_failure():
    font = embedded_font(report_page("诗.py", [], "错", failed=True))
    assert set(map(chr, font.getBestCmap())) == set("诗错")


def test_the_font_has_the_bundled_couplets():
    couplets = [*flow.datasets.tang_couplets("train"), *flow.datasets.tang_couplets("test")]
    assert set().union(*couplets) <= set(map(chr, TTFont(fonts.CHINESE).getBestCmap()))


def test_a_character_that_the_font_lacks_is_left_to_the_system():
    assert "龘" in written(search({"龘": {"の": 1}}, "龘"))


def test_a_png_needs_no_system_font(monkeypatch):
    bare = partial(resvg_py.svg_to_bytes, skip_system_fonts=True)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", bare)
    # Missing characters would all be drawn alike.
    assert len({Drawing.of_words(words).png() for words in ["a 白", "a 日", "b 日"]}) == 3


def test_a_tie_names_no_winner():
    story = unrolled._story("it", [("is", 0.501), ("rains", 0.499), ("a", 0.0)])
    assert story == "After “it”, “is” and “rains” are equal, at 50% each."
