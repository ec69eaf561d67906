"""A script's words are translated as it is embedded, and its output brings a font for them."""

import base64
import gettext
import json
import re
from importlib.resources import files

import pytest

import teachflow as flow
from teachflow_widgets import assets, fonts, translation
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.live import LivePicture

AWKWARD = '</script></style>"\\\n\u2028'


@pytest.fixture(autouse=True)
def chinese():
    flow.set_language("zh")
    yield
    flow.set_language("en")


def covered(html):
    return {chr(int(code, 16)) for code in re.findall(r"(?<=[ ,])U\+(\w+)", html)}


def test_every_call_starts_with_a_literal():
    for file in (files("teachflow_widgets") / "static").glob("*.js"):
        code = assets.read(file.name).replace("function tr(", "")
        assert len(re.findall(r"\bp?tr\(", code)) == len(assets.MESSAGE.findall(code)), file.name


def test_a_script_follows_the_language():
    assert f"tr({json.dumps('暂停')})" in assets.script("player.js")
    flow.set_language("en")
    assert 'tr("Pause")' in assets.script("player.js")


def test_a_translation_stays_text():
    class Awkward(gettext.NullTranslations):
        def gettext(self, message):
            return AWKWARD

    translation.install("xx", Awkward())
    script, style = assets.script("player.js"), assets.style("playground.css")
    assert "</" not in script + style
    assert json.loads(assets.MESSAGE.search(script)["text"]) == AWKWARD


def test_the_font_has_the_words_of_scripts_and_data_and_their_punctuation():
    picture = Drawing.of_words("x").picture
    drawing = Drawing("x", picture, None, ("player.js",), {"name": "“山”。"})
    for html in (drawing.page(), drawing.output()["text/html"]):
        assert covered(html) == set("播放暂停“山”。")
        assert 'lang="zh"' in html
    assert fonts.embedded("“English”") == ""


def test_a_live_picture_has_a_font():
    drawing = Drawing.of_words("损失")
    image = re.search(r"svg\+xml;base64,([^\"]+)", drawing.frame()["text/html"])[1]
    assert covered(base64.b64decode(image).decode()) == set("损失")
    assert covered(LivePicture(drawing).font) == set("损失")


def test_what_a_style_says_is_translated_and_has_a_font():
    assert set("内核") <= covered(assets.style("playground.css"))
