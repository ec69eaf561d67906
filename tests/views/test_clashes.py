"""Which operands a ShapeError shows."""

import numpy as np
import pytest

from teachflow import ops
from teachflow.core.errors import ShapeError
from teachflow.views.tracebacks import _operands


def test_offsets_are_not_listed_and_of_many_operands_only_the_guilty_are_drawn():
    with pytest.raises(ShapeError) as caught:
        ops.gru(np.ones((6, 1), "float32"), [6], ops.fill([1, 2], 0.0), ops.fill([1, 1], 0.0))
    assert "Given: float32[6, 1], float32[1, 1]" in str(caught.value)
    assert [operand.shape for operand in _operands(caught.value)] == [(6, 1)]
