from xml.etree import ElementTree

import numpy as np
import pytest

from teachflow_widgets.chart import Chart, Trend, layer_panel
from teachflow_widgets.curve import BOTTOM, TOP, draw_chart, draw_curve


def heights(losses, shape="polyline"):
    points = ElementTree.fromstring(draw_curve(losses).svg()).find(f".//{{*}}{shape}").get("points")
    return [float(point.split(",")[1]) for point in points.split()]


def test_heights_are_proportional_to_the_losses():
    assert heights([10, 5, 0]) == [TOP, (TOP + BOTTOM) / 2, BOTTOM]


def test_a_hundredfold_fall_gets_a_log_scale_and_says_so():
    losses = [10.0**-k for k in range(7)]
    assert np.ptp(np.diff(heights(losses))) < 0.2
    assert "log scale" in draw_curve(losses).svg()
    assert "log scale" in draw_curve([7.5, 0.5, *[0.05] * 20]).svg()
    assert "log scale" not in draw_curve([10, 5, 1]).svg()


def test_a_million_steps_stay_small_and_keep_a_spike():
    losses = np.random.default_rng(0).uniform(1, 2, 1_000_000)
    losses[777_777] = 10
    assert sum(map(len, draw_curve(losses).output().values())) < 120_000
    assert min(heights(losses, "polygon")) == TOP


def test_divergence_is_named():
    assert "inf at step 3" in draw_curve([1, 1e30, np.inf, np.nan]).svg()


@pytest.mark.parametrize("losses", [[3], [0, 0], [-2, -2], [-5, 5], [1e-320, 1e308], [5e-324]])
def test_awkward_losses_stay_inside_the_plot(losses):
    assert all(TOP <= y <= BOTTOM for y in heights(losses))


def test_a_trend_read_in_pieces_is_the_one_read_at_once():
    everything = np.random.default_rng(0).normal(size=5000)
    everything[1234] = np.nan
    losses = []
    trend = Trend(losses)
    for piece in np.array_split(everything, 37):
        losses += piece.tolist()
        line = trend.line("loss", "loss")
    groups = np.split(everything, range(32, 5000, 32))
    assert line.values == pytest.approx([np.nanmean(group) for group in groups])
    assert line.band[1].tolist() == [np.nanmax(group) for group in groups]
    assert "NaN at step 1,235. check_numerics()" in trend.divergence()


@pytest.mark.parametrize(
    "losses", [[1e-3, 4, 2, 5, 3, 6, 4], [1, 1, 1, 1, 1, 500], [1e-9] * 5 + [1e-5] * 5, [-1, -900]]
)
def test_noise_and_a_falling_loss_are_no_divergence(losses):
    assert Trend(losses).divergence() is None


def test_of_many_layers_the_extremes_are_drawn_and_the_rest_counted():
    layers = {f"fc_{n}": [(1, {17: 1e-9, 71: 1e9}.get(n, 1.0))] for n in range(100)}
    panel = layer_panel("gradient size", "gradient", layers)
    assert {"fc_0", "fc_17", "fc_71", "fc_99"} < {line.name for line in panel.lines}
    assert panel.note.startswith("6 of 100 layers")


def test_on_a_log_scale_zero_lies_on_a_line_that_says_so():
    panel = layer_panel("gradient size", "gradient", {"dead": [(1, 0.0)], "alive": [(1, 0.1)]})
    root = ElementTree.fromstring(draw_chart(Chart([1.0], [panel], [], 1)).svg())
    ticks = {text.text: float(text.get("y")) for text in root.findall("{*}text[@class='tf-type']")}
    alive, dead = (float(dot.get("cy")) for dot in root.iterfind(".//{*}circle"))
    assert (ticks["0.1"] - alive, ticks["0"] - dead) == (3.5, 3.5)


def test_an_empty_last_panel_keeps_clear_of_the_words_under_the_axis():
    panels = [layer_panel("size", "gradient", {"fc": [(1, 0.1)]}), layer_panel("idle", "dead", {})]
    root = ElementTree.fromstring(draw_chart(Chart([1.0], panels, [], 1)).svg())
    rows = {text.text: float(text.get("y")) for text in root.findall("{*}text")}
    assert rows["training step"] + 20 < rows["idle"] < float(root.get("height"))
