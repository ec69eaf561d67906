"""Two views in one picture."""

import re
from xml.etree import ElementTree

import teachflow as flow
from teachflow.notebook.comparing import side_by_side


def test_each_picture_stands_clear_of_the_one_before():
    wide, tall = flow.show([[1, 2, 3, 4, 5, 6, 7, 8]]), flow.show([[1], [2], [3], [4]])
    left, right = wide.drawing.picture, tall.drawing.picture
    view = side_by_side(("Wide", wide), ("Tall", tall))
    whole = view.drawing.picture
    groups = ElementTree.fromstring(whole.elements).findall("g")
    starts = [float(re.search(r"\(([\d.]+)", group.get("transform"))[1]) for group in groups]
    assert starts[0] + left.width < starts[1] <= whole.width - right.width + 0.1
    assert whole.height > max(left.height, right.height)
    assert repr(view) == f"Wide. {wide!r}\nTall. {tall!r}"


def test_a_heading_stays_text():
    svg = side_by_side(("<b>one</b>", [1])).drawing.svg()
    assert "&lt;b&gt;one" in svg
    assert "<b>" not in svg


def test_a_row_too_wide_for_a_notebook_wraps():
    one, two = (side_by_side(*[("wide " * 17, [1])] * n).drawing.picture for n in (1, 2))
    assert (two.width, two.height) == (one.width, 2 * one.height)
