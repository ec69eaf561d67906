import numpy as np
import pytest

from teachflow_widgets import layer_maps


@pytest.mark.parametrize(
    ("shape", "cells"), [((3, 2), (3, 2)), ((2, 3), (2, 3)), ((5,), (1, 5)), ((64, 80), (16, 40))]
)
def test_a_map_has_its_tensors_rows_as_rows(shape, cells):
    [layer], _ = layer_maps.of([{"net.0": (np.ones(shape), None, None)}])
    assert layer["maps"][0][0]["cells"] == cells
