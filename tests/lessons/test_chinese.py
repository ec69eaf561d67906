"""The Chinese edition is complete and up to date, and runs as its stored outputs say."""

import ast
import re
from collections import defaultdict
from functools import cache

import nbformat
import pytest
from fontTools.ttLib import TTFont

from lessons import store
from teachflow.cli import main
from teachflow.course import editions, notebooks, pages
from teachflow.course.handouts import handout
from teachflow.course.lessons import BUNDLED
from teachflow.files.bundled import LESSONS, PACKAGE
from teachflow.languages import catalogs
from teachflow_widgets import fonts
from tests.lessons.test_notebooks import ALL, NUMBERED, code_cells, read
from tests.support.launching import mpiexec_or_skip
from tests.support.pretrained import GPT2_LESSON, name_or_skip

CATALOGS = [*LESSONS.glob("locale/zh/*.po"), *PACKAGE.glob("locale/zh/*.po")]
RUN = [pytest.param(name, marks=[pytest.mark.pretrained] * (name == GPT2_LESSON)) for name in ALL]
HAN = re.compile("[\u4e00-\u9fff]")


@cache
def chinese():
    return editions.edition(BUNDLED, handout(BUNDLED).files, "zh")


def cells(name):
    return [cell["source"] for cell in notebooks.parse(chinese()[name])["cells"]]


def test_every_translation_is_of_todays_english(capsys):
    status = main(["course", "translate", str(LESSONS), "--language", "zh", "--check"])
    assert (capsys.readouterr().out, status) == ("Nothing is stale.\n", 0)


def test_the_font_has_every_character():
    used = {sign for path in CATALOGS for sign in path.read_text("utf-8") if sign >= "\u3000"}
    known = TTFont(fonts.CHINESE).getBestCmap()
    assert {sign for sign in used if ord(sign) not in known} == set(), "Run widgets/cut_font.py."


def test_a_label_has_one_translation_in_all_the_catalogs():
    """They are merged when they are loaded, so a word with two meanings needs `ptr`."""
    found = defaultdict(set)
    for path in PACKAGE.glob("locale/zh/*.po"):
        for message in list(catalogs.read(path))[1:]:
            found[message.id, message.context].add(message.string)
    for path in LESSONS.glob("locale/zh/*.po"):
        for message in catalogs.read(path):
            if message.context or (message.id, None) in found:
                found[message.id, message.context].add(message.string)
    assert {key: texts for key, texts in found.items() if len(texts) > 1} == {}


def test_no_hint_is_built_where_no_catalog_can_reach_it():
    built = [
        f"{path.name}:{node.lineno}"
        for path in PACKAGE.glob("notebook/checks/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.JoinedStr)
        for part in node.values
        if isinstance(part, ast.Constant) and re.search(r"[a-z]{2} [a-z]{2}", part.value)
    ]
    assert built == [], 'Write tr("... {name} ...", name=name), and not an f-string.'


def parts(markdown):
    """What a translation must keep: its headings' levels, tables, lists and linked files."""
    html = pages.prose(markdown, lambda link: link.partition("#")[0] or "#")
    outside_code = re.sub(r"(?s)<(code|math).*?</\1>", "", html)
    blocks = re.findall(r"<(h\d|table|pre)\b", html)
    return blocks, sorted(re.findall(r'href="(.*?)"', html)), outside_code.count("*")


@pytest.mark.parametrize("name", ALL)
def test_it_shares_the_code_and_keeps_the_form_of_the_prose(name):
    english = read(name)
    for source, cell in zip(english.cells, cells(name), strict=True):
        if source.cell_type == "markdown":
            assert HAN.search(cell) and parts(cell) == parts(source.source), cell
        elif source is code_cells(english)[0]:
            assert cell.replace("\n%language zh", "") == source.source != cell
        else:
            assert cell == source.source
    headings = re.findall(r"(?m)^#+ (.*)", "\n".join(cells(name)))
    anchors = re.findall(r"\]\(#(.*?)\)", "\n".join(cells(name)))
    assert set(anchors) <= {heading.replace(" ", "-") for heading in headings}


def test_the_start_page_and_the_links_give_each_lessons_own_title_and_question():
    start = "\n".join(cells("start.ipynb"))
    for earlier, name in zip([None, *NUMBERED], NUMBERED):
        title, _, question, *_ = cells(name)[0].split("\n\n")
        link = f"[{title.removeprefix('# ')}]({name})"
        assert f"| {link} | {question.strip('*')} |" in start
        assert not earlier or cells(earlier)[-1].endswith(link)


def words(cell):
    """A cell's outputs as text, less the clocks and the unrounded losses."""
    texts = [o.get("text") or o.get("evalue") or o.data["text/plain"] for o in cell.outputs]
    return re.sub(r"\d{10}|loss is \d\.\d+", "", "".join(texts))


@pytest.mark.parametrize("name", RUN)
def test_it_runs_and_gives_its_stored_outputs(name):
    if name == GPT2_LESSON:
        name_or_skip("distilbert/distilgpt2")
    notebook = store.translated(LESSONS / name, "zh")
    if any(cell.source.startswith("%%mpiexec") for cell in notebook.cells):
        mpiexec_or_skip()
    store.execute(notebook)
    stored = notebooks.as_bytes(editions.stored(BUNDLED, name, chinese()[name], "zh"))
    for fresh, kept in zip(code_cells(notebook), code_cells(nbformat.reads(stored.decode(), 4))):
        assert not any(output.get("name") == "stderr" for output in fresh.outputs), fresh.outputs
        if "nbval-ignore-output" not in fresh.metadata.get("tags", []):
            assert words(fresh) == words(kept), "Run lessons/store.py --language zh."
        if re.search(r"(?m)^check\.", fresh.source):
            verdict = fresh.outputs[-1].data["text/plain"]
            heading, _, message = verdict.partition(" ")
            assert heading == ("回答正确。" if "/" in name else "轮到你了。") and HAN.search(
                message
            )
