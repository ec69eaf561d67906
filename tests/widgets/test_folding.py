"""A large graph folds into groups that lose nothing, and like groups share a picture."""

import random
import re
from dataclasses import replace

import pytest

from teachflow_widgets.graph import draw
from teachflow_widgets.graph.draw import draw_graph
from teachflow_widgets.graph.folding import FEW_OPS, Folding
from teachflow_widgets.graph.model import Body, Value, every_op
from teachflow_widgets.graph.panels import BLANK, outermost
from teachflow_widgets.graph.runs import MOST_ROWS
from tests.widgets.test_graph import next_id, op, value, words


def chain(names, layers=None):
    ops, x = [], value("x", "input")
    for name, layer in zip(names, layers or [""] * len(names)):
        ops.append(op(name, [x], layer=layer))
        [x] = ops[-1].outputs
    return ops


def overview(ops):
    return [each.name for each in Folding(ops).overview]


def test_a_small_graph_stays_open_and_one_more_op_folds_it():
    assert overview(chain(["relu"] * FEW_OPS)) == ["relu"] * FEW_OPS
    assert overview(chain(["relu"] * (FEW_OPS + 1))) == [f"relu × {FEW_OPS + 1}"]


def test_the_outer_repeat_is_folded_first():
    folding = Folding(chain(["stem", *(["a"] * 30 + ["b"]) * 4, "head"]))
    assert [each.name for each in folding.overview] == ["stem", "block × 4", "head"]
    assert [each.name for each in folding.groups[0].copies[3]] == ["a × 30", "b"]


def test_a_block_is_cut_where_no_skip_connection_crosses():
    ops = [op("relu", [value("x", "input")])]  # looks like the block's own relu
    for _ in range(10):
        x = ops[-1].outputs
        ops.append(op("add", x))
        ops.append(op("tanh", ops[-1].outputs))
        ops.append(op("relu", [*x, *ops[-1].outputs]))
    assert overview(ops) == ["relu", "block × 10"]


def test_layers_give_way_to_those_around_them_when_there_are_too_many():
    layers = [f"{half}.{n}" for half in ("encoder", "decoder") for n in range(20) for _ in "ab"]
    folding = Folding(chain([f"op{n}" for n in range(80)], layers))
    assert [each.name for each in folding.overview] == ["encoder", "decoder"]
    assert folding.groups[0].copies[0][7].name == "encoder.7"


def test_a_loop_keeps_its_frame_and_folds_its_body():
    ops = [op("while", [], bodies=[Body("loop body", chain(["tanh"] * 40))])]
    assert {"while", "loop body", "tanh × 40"} <= set(words(ops))


@pytest.mark.parametrize("seed", range(5))
def test_every_op_is_in_exactly_one_short_picture(seed):
    ops = chain(random.Random(seed).choices("abc", k=1500))
    folding = Folding(ops)
    sheets = [folding.overview, *(copy for group in folding.groups for copy in group.copies)]
    drawn = [each.id for sheet in sheets for each in every_op(sheet) if not each.copies]
    assert sorted(drawn) == [each.id for each in ops]
    assert max(map(len, sheets)) <= MOST_ROWS


def test_copies_share_a_picture_and_bring_their_own_names():
    layers = [f"fc_{number}" for number in range(20) for _ in "ab"]
    ops = [replace(each, caption=each.layer) for each in chain(["mul", "add"] * 20, layers)]
    data = draw_graph(ops).data
    (_, picture), [group] = data["pictures"], data["groups"]  # the first copy reads an input
    copy = group["copies"][12]
    filled = re.sub(rf"{BLANK}(\d+)_*{BLANK}", lambda blank: copy["words"][int(blank[1])], picture)
    assert set(re.findall(r"fc_\d+", filled)) == {"fc_12"}
    assert copy["ops"] == [ops[24].id, ops[25].id]
    assert outermost(data, ops[25].id) == group["boxes"][0][0]


def test_panels_beyond_the_limit_say_so(monkeypatch):
    monkeypatch.setattr(draw, "MOST_IN_PANELS", 20)
    ops = chain(["mul"] * 30, [f"fc_{number // 15}" for number in range(30)])
    ops[-1] = replace(ops[-1], outputs=[Value(next_id(), "y", (7,), "float32")])
    first, second = draw_graph(ops).data["pictures"]
    assert first.count("data-op=") == 15 and "Not drawn" in second
