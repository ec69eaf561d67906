"""The lessons make one path, and the pages that describe it agree with them."""

import re
from functools import cache
from pathlib import Path

import nbformat
import pytest

from teachflow.course.lessons import GLOSSARY, START_PAGE
from teachflow.files.bundled import LESSONS

DOCS = Path(__file__).parents[2] / "docs"
NUMBERED = sorted(path.name for path in LESSONS.glob("[0-9][0-9]_*.ipynb"))


@cache
def cells(name):
    return [cell.source for cell in nbformat.read(LESSONS / name, as_version=4).cells]


def opening(name):
    """Its paragraphs: the title, the goal's line and the question come first."""
    return cells(name)[0].split("\n\n")


def link(name, folder=""):
    return f"[{opening(name)[0].removeprefix('# ')}]({folder}{name})"


def taught(name):
    """All of a lesson but its list of topics, which only promises."""
    return re.sub(r"\*Topics:\*.*", "", "\n".join(cells(name)))


def rows(page):
    """The rows of a page's tables, without their headings."""
    tables = re.findall(r"(?m)^\| :?--.*\n((?:\|.*\n)+)", page.read_text("utf-8"))
    return [line[2:-2].split(" | ") for table in tables for line in table.splitlines()]


@pytest.mark.parametrize(("number", "name"), list(enumerate(NUMBERED, start=1)))
def test_a_lesson_gives_its_number_goal_needs_and_length(number, name):
    title, line, *_ = opening(name)
    assert int(name[:2]) == number
    assert title.startswith(f"# {number}. ")
    parts = re.fullmatch(
        r"\*Goal:\* .+ · \*Needs:\* (.+) · \*Length:\* \d+ (minutes|hours).*", line
    )
    assert parts, line
    assert all(int(needed) < number for needed in re.findall(r"\d+", parts[1]))


@pytest.mark.parametrize(("name", "following"), list(zip(NUMBERED, [*NUMBERED[1:], None])))
def test_a_lesson_ends_with_links_to_its_solutions_and_the_next(name, following):
    onward = f"Next: {link(following)}" if following else f"Back to [the start page]({START_PAGE})"
    assert cells(name)[-1].splitlines()[-1] == f"[Solutions](solutions/{name}) · {onward}"


def test_the_start_page_gives_each_lessons_own_title_and_question():
    listed = re.findall(r"(?m)^\| \[\d.*", "\n".join(cells(START_PAGE)))
    assert listed == [f"| {link(name)} | {opening(name)[2].strip('*')} |" for name in NUMBERED]


def test_the_docs_list_the_same_lessons_in_the_same_parts():
    def outline(text):
        return re.findall(r"(?m)^### Part .*|^\| \[\d.*?\)", text.replace("../lessons/", ""))

    docs = (DOCS / "lessons.md").read_text("utf-8")
    assert outline(docs) == outline("\n".join(cells(START_PAGE)))


def test_each_tutorial_topic_is_where_the_map_says():
    mapped = [row for row in rows(DOCS / "topics.md") if re.match(r"\[\d+: ", row[1])]
    assert len(mapped) > 90
    missing = []
    for topic, where in mapped:
        places = re.findall(r"\[(\d+): (.+?)\]\(\.\./lessons/(\S+?)\)", where)
        for number, section, name in places:
            assert int(number) == int(name[:2])
            if section != "the opening" and f"## {section}" not in taught(name).splitlines():
                missing.append((name, section))
        text = "\n".join(taught(name) for *_, name in places)
        missing += [(where, word) for word in re.findall(r"`(.+?)`", topic) if word not in text]
    assert missing == []


def test_each_term_of_the_glossary_has_its_chinese_and_is_in_its_lesson():
    assert f"]({GLOSSARY})" in "\n".join(cells(START_PAGE))
    terms = rows(LESSONS / GLOSSARY)
    assert len(terms) > 100
    assert [term for term, chinese, *_ in terms if not re.search("[\u4e00-\u9fff]", chinese)] == []
    lessons = {int(name[:2]): taught(name).lower().replace("-", " ") for name in NUMBERED}
    assert [
        term
        for term, *_, number in terms
        if term.split(",")[0].lower().replace("-", " ") not in lessons[int(number)]
    ] == []
