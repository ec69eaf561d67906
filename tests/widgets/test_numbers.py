import numpy as np
import pytest

from teachflow_widgets.numbers import number_text, table


def test_a_small_array_is_shown_whole_with_its_points_aligned():
    found = table("x", np.float32([[1.5, 2], [-0.25, 30]]))
    assert found.type == "[2, 2] float32"
    assert found.rows == (("1.5 ", "2"), ("-0.25", "30"))
    assert found.notes == ()


def test_a_large_array_says_what_is_left_out():
    array = np.arange(2000.0).reshape(2, 100, 10)
    array[1, 99, 9] = np.nan
    found = table("x", array)
    assert found.rows[1] == ("10", "11", "12", "…")
    assert found.notes == ("first 12 of 2,000", "0 to 1998", "mean 999", "1 NaN")


def test_a_long_column_ends_in_one_ellipsis():
    assert table("x", np.zeros((20, 1))).rows[-2:] == (("0",), ("⋮",))


def test_scalars_and_empty_arrays():
    assert table("x", np.array(True)).rows == (("True",),)
    assert table("x", np.zeros((0, 3))).notes == ("no numbers",)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (-0.0, "0"),
        (26004.3, "26004"),
        (1e30, "1e+30"),
        (np.float32(0.1), "0.1"),
        (2**40, str(2**40)),
    ],
)
def test_number_text(number, text):
    assert number_text(number) == text
