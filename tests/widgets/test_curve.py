from xml.etree import ElementTree

import numpy as np
import pytest

from teachflow_widgets.curve import BOTTOM, TOP, draw_curve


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
