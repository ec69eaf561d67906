"""The graph's layout, read back from the SVG that it draws."""

import itertools
import random
import re
from xml.etree import ElementTree

import pytest

from teachflow_widgets.graph import draw
from teachflow_widgets.graph.draw import draw_graph
from teachflow_widgets.graph.labels import label_box, points_along
from teachflow_widgets.graph.layout import Room, lay_out
from teachflow_widgets.graph.model import Body, Op, Value
from teachflow_widgets.graph.plan import Plan
from teachflow_widgets.graph.shapes import label_width

next_id = itertools.count().__next__


def value(name, kind="computed"):
    return Value(next_id(), name, (None, 3), "float32", kind)


def op(name, inputs, phase="forward", outputs=1, **more):
    results = [value(f"{name}_{i}") for i in range(outputs)]
    return Op(next_id(), name, phase, inputs, results, **more)


def training_step():
    x, w = value("x", "input"), value("w", "parameter")
    mul = op("mul", [x, w])
    mean = op("mean", mul.outputs)
    seed = op("seed", mean.outputs, "backward")
    mean_grad = op("mean_grad", seed.outputs, "backward", mirrors=mean.id)
    mul_grad = op("mul_grad", [x, *mean_grad.outputs], "backward", mirrors=mul.id)
    return [mul, mean, seed, mean_grad, mul_grad, op("sgd", [w, *mul_grad.outputs], "update")]


def boxes(ops):
    """(left, top, right, bottom) of each op, value and frame, by the first words of its tooltip."""
    found = {}

    def visit(element, x, y):
        if moved := re.fullmatch(r"translate\((\S+) (\S+)\)", element.get("transform", "")):
            x, y = x + float(moved[1]), y + float(moved[2])
        for child in element:
            if child.get("class") in ("tf-box", "tf-frame"):
                name = "frame" if child.get("class") == "tf-frame" else element[0].text or ""
                right, bottom = x + float(child.get("width")), y + float(child.get("height"))
                found[re.split("[:\n]", name)[0]] = (x, y, right, bottom)
            visit(child, x, y)

    visit(ElementTree.fromstring(draw_graph(ops).svg()), 0, 0)
    found.pop("", None)  # the legend
    return found


def words(ops):
    picture = ElementTree.fromstring(draw_graph(ops).svg())
    return [text.text for text in picture.findall(".//{*}text")]


def test_training_is_a_u_with_each_gradient_level_with_its_op():
    at = boxes(training_step())
    assert at["mul"][1] < at["mean"][1] < at["mean_0"][1]
    for left, right in [("mul", "mul_grad"), ("mean", "mean_grad"), ("mean_0", "seed")]:
        assert at[left][1] == pytest.approx(at[right][1], abs=1)
        assert at[left][2] < at[right][0]
    assert at["w"][2] < at["mul"][0] and at["mul_grad"][2] < at["sgd"][0]


def test_every_value_shows_its_shape_and_dtype():
    shown = words(training_step())
    for name in ["x", "w", "mul_0", "mean_0", "seed_0", "mean_grad_0", "mul_grad_0"]:
        assert shown[shown.index(name) + 1] == "[?, 3] float32"


def test_nothing_overlaps_with_branches_shared_weights_and_chained_updates():
    w = value("w", "parameter")
    a, b = op("a", [value("x", "input"), w]), op("b", [w, *(value(f"c{i}") for i in range(4))])
    both = op("both", [*a.outputs, *b.outputs], outputs=3)
    a_grad = op("a_grad", [w], "backward", outputs=2, mirrors=a.id)
    clip = op("clip", [value("limit", "constant")], "update")
    ops = [a, b, both, a_grad, clip, op("sgd", clip.outputs, "update")]
    at = boxes(ops)
    assert {each.name for each in ops} <= set(at)
    for one, other in itertools.combinations(at.values(), 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]


def test_a_loop_is_a_box_around_its_body():
    body = Body("loop body", [op("add", [value("i", "state")])])
    at = boxes([op("while", [value("start", "constant")], bodies=[body])])
    (left, top, right, bottom), add = at["frame"], at["add"]
    assert left < add[0] and top < add[1] and add[2] < right and add[3] < bottom
    assert at["start"][2] < left


def test_the_legend_names_only_what_is_drawn():
    assert {"input", "parameter", "forward", "backward", "update"} <= set(words(training_step()))
    assert not {"parameter", "backward"} & set(words([op("relu", [value("x", "input")])]))


@pytest.mark.parametrize("name", ["<lambda>", "a&b", 'x:0"', "ends\\", "</svg><script>", "权重"])
def test_any_name_stays_text(name):
    assert name in words([op(name, [value(name, "input")])])


def test_control_characters_and_endless_names_leave_a_valid_small_picture():
    ops = [op("a\0\x1b", [value("x" * 20_000, "input")])]
    assert "a\ufffd\ufffd" in words(ops)
    assert draw_graph(ops).picture.width < 500


def test_a_graph_that_is_too_large_says_so(monkeypatch):
    monkeypatch.setattr(draw, "MOST_OPS", 2)
    assert "only the first 2 of 6 ops are drawn" in words(training_step())


def test_layout_prints_nothing(capfd):
    draw_graph(training_step()).png()
    assert capfd.readouterr() == ("", "")


def test_a_line_leads_from_the_end_of_a_turn_round_to_its_start():
    count, going = value("count", "state"), value("going", "state")
    add = op("add", [count])
    less = op("less", add.outputs)
    carried = [(going, less.outputs[0]), (count, add.outputs[0])]
    ops = [op("while", [], bodies=[Body("loop body", [add, less], carried=carried)])]
    at = boxes(ops)
    assert at["count"][3] < at["add"][1] and at["less"][3] < at["less_0"][1] == at["add_0"][1]
    assert "repeat, if less_0 is true" in words(ops)


def tangle(seed):
    """Ops that each read some earlier values, so that many wires slant."""
    chance, ops = random.Random(seed), [op("a_long_first_name", []), op("second", [])]
    for number in range(5):
        ops.append(op(f"op_number_{number}", [o.outputs[0] for o in chance.sample(ops, 2)]))
    return ops


@pytest.mark.parametrize("seed", range(8))
def test_labels_keep_clear_of_wires_or_else_cover_them(seed):
    plan = Plan(tangle(seed))
    widths = {wire: label_width(wire.value) for wire in plan.wires if wire.labelled}
    layout = lay_out(plan, dict.fromkeys(plan.tiles, Room(140, 30, 0, 0, 30)), widths)
    points = [point for curve in layout.curves.values() for point in points_along(curve)]
    for wire, width in widths.items():
        left, top, right, bottom = label_box(layout.labels[wire], width)
        assert 0 <= left < right <= layout.width + 0.01
        assert wire in layout.crossed or not any(
            left < x < right and top < y < bottom for x, y in points
        )
    assert len(layout.crossed) <= (0 if seed < 5 else 2)


def test_a_label_with_no_clear_spot_is_drawn_over_every_wire():
    picture = draw_graph(tangle(6)).svg()
    on_paper = re.search(r'<g class="tf-wire" [^>]*><rect[^>]*tf-paper', picture)
    assert on_paper.start() > picture.rindex('class="tf-wire tf-forward"')


def test_ops_that_no_wire_joins_are_set_in_rows():
    picture = draw_graph([op(f"fill_{number}", []) for number in range(20)]).picture
    assert picture.width < 750
    assert picture.elements.count("tf-op ") == 20


def test_the_key_explains_the_square_only_where_there_is_one():
    for caption in ("□ × 2", "fc_0"):
        picture = draw_graph([op("scale", [value("x", "input")], caption=caption)]).picture
        assert ("inputs" in picture.elements) == ("□" in caption)
