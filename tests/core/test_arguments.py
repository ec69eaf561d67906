"""Every dialect refuses a bad count or choice in the same words."""

import numpy as np
import pytest

from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import UsageError


@pytest.mark.parametrize("value", [2.0, "2", None, True])
@pytest.mark.parametrize("caught", [TypeError, ValueError])
def test_what_is_no_whole_number_is_caught_as_either_error(value, caught):
    with pytest.raises(caught, match="Give a whole number, 1 or more"):
        whole_number("size", value)


def test_a_whole_number_has_a_least_value():
    assert whole_number("size", np.int32(0), least=0) == 0
    with pytest.raises(UsageError, match="size is 0"):
        whole_number("size", 0)


def test_a_word_may_be_in_any_case_only_on_request():
    assert one_of("pad_mode", "same", ["VALID", "SAME"], any_case=True) == "SAME"
    for value in ("same", None, np.ones(2)):
        with pytest.raises(UsageError, match="one of 'VALID', 'SAME'"):
            one_of("pad_mode", value, ["VALID", "SAME"])
