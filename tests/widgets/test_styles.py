"""A notebook's outputs share one page, so each view's styles must keep to themselves."""

import re
from collections import defaultdict
from importlib.resources import files

import numpy as np

import teachflow as flow
from teachflow_widgets import assets

SHEETS = [file.name for file in (files("teachflow_widgets") / "static").glob("*.css")]


def defined(css):
    """The class that each selector starts from, below the view or the page itself."""
    lists = re.findall(r"([^{}]+)\{", re.sub(r"\(([^()]|\([^()]*\))*\)", "", css))
    selectors = [selector for written in lists for selector in written.split(",")]
    starts = (re.search(r"\.(tf-(?!view\b|page\b)[\w-]+)", selector) for selector in selectors)
    return {start[1] for start in starts if start}


def test_no_class_is_defined_by_two_stylesheets():
    owners = defaultdict(list)
    for sheet in SHEETS:
        for name in defined(assets.read(sheet)):
            owners[name].append(sheet)
    assert owners["tf-panes"] == ["stepper.css"]
    assert {name: sheets for name, sheets in owners.items() if len(sheets) > 1} == {}


def test_an_output_carries_no_other_views_style():
    def sheets_in(thing):
        html = flow.show(thing).drawing.output()["text/html"]
        return {sheet.removesuffix(".css") for sheet in SHEETS if assets.read(sheet) in html}

    everywhere = {"theme", "view", "picture"}
    assert sheets_in(np.eye(2)) == everywhere
    assert sheets_in(lambda: iter(range(3))) == everywhere | {"controls", "walk", "pipeline"}


def test_a_still_picture_carries_only_the_rules_that_it_uses():
    svg = flow.show(np.eye(2)).drawing.svg()
    assert ".tf-number {" in svg
    assert ".tf-twig" not in svg
