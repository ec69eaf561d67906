import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from teachflow_widgets.card import Facts, draw_card
from teachflow_widgets.clash import Operand, draw_clash


def card(array):
    return draw_card(Facts("t", array.shape, str(array.dtype), "CPUPlace"), array)


def find(drawing, path):
    return ElementTree.fromstring(drawing.svg()).findall(f".//{{*}}{path}")


def words(drawing):
    return [text.text for text in find(drawing, "text")]


def test_few_numbers_are_written_out_below_the_facts():
    assert words(card(np.float32([[1, -2.5], [np.inf, 4.5]]))) == [
        *("t", "[2, 2] float32 · CPUPlace", "-2.5 to 4.5, mean 1", "1 infinite"),
        *("1", "-2.5", "inf", "4.5"),
    ]


def test_one_nan_in_a_large_matrix_is_circled():
    matrix = np.ones((1000, 1000))
    matrix[501, 333] = np.nan
    drawing = card(matrix)
    assert len(find(drawing, "circle")) == 1
    assert {"1 NaN", "each cell is the mean of 8 × 8 numbers"} <= set(words(drawing))


def test_a_heat_map_tells_the_signs_apart_in_the_png():
    picture = Image.open(io.BytesIO(card(np.repeat([[-1.0] * 20 + [1.0] * 20], 20, 0)).png(zoom=1)))
    left, right = picture.getpixel((100, 200)), picture.getpixel((450, 200))
    assert left[2] > left[0] and right[0] > right[2]


def test_slices_are_limited_and_say_so():
    drawing = card(np.random.default_rng(0).normal(size=(100, 64, 64)))
    assert len(find(drawing, "g[@data-slice]")) == 29
    assert "[0, :, :] of 100 slices, the first 29 shown" in words(drawing)


@pytest.mark.parametrize("shape", [(5, 1, 28, 28), (5, 3, 8, 8), (5, 8, 8, 3)])
def test_a_batch_of_pictures_is_a_grid(shape):
    assert len(find(card(np.random.default_rng(0).random(shape)), "image")) == 5


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (500,), (500, 1), (2, 1, 5, 5), (2,) * 5])
@pytest.mark.parametrize("fill", [True, np.uint8(200), np.float16(6e4), np.nan])
@pytest.mark.filterwarnings("error")
def test_awkward_arrays_are_drawn(shape, fill):
    array = np.full(shape, fill)
    assert f"{list(shape)} {array.dtype} · CPUPlace" in words(card(array))


def test_only_the_clashing_axes_are_marked():
    x, w = Operand("x", (None, 3), "float32", {1}), Operand("w", (4, 2), "float32", {0})
    axes = [text for text in words(draw_clash([x, w])) if "axis" in text]
    assert axes == ["axis 0", "▲ axis 1", "▲ axis 0", "axis 1"]


def test_nan_and_infinity_differ_and_the_key_names_both():
    matrix = np.full((200, 200), np.nan)
    matrix[:, 100::2], matrix[:, 101::2] = np.inf, -np.inf
    drawing = card(matrix)
    picture = Image.open(io.BytesIO(drawing.png(zoom=1)))
    swatches = [swatch.get("fill") for swatch in find(drawing, "rect[@fill]")]
    assert swatches == [f"rgb{picture.getpixel((x, 200))[:3]}" for x in (60, 260)]
    assert len(set(swatches)) == 2 and {"NaN", "infinite"} <= set(words(drawing))
    assert find(drawing, "circle") == []


def test_a_grid_of_pictures_has_a_key_for_its_nan():
    images = np.zeros((2, 1, 8, 8))
    assert "NaN" not in words(card(images))
    images[1, 0, 3, 3] = np.nan
    assert "NaN" in words(card(images))


@pytest.mark.parametrize("shape", [(1, 10), (12, 3), (7,), (0, 2), (13, 2), (None, 2), (2, 353)])
def test_a_sketch_has_the_true_number_of_cells_or_dots(shape):
    drawing = draw_clash([Operand("x", shape, "float32", {0})])
    if None in shape or max(shape) > 12:
        assert len(find(drawing, "circle")) == 3
    else:
        assert len(find(drawing, "rect[@class='tf-grid']")) == np.prod(shape)
        assert find(drawing, "circle") == []
