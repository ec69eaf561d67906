"""What does not fit is refused by name, as early in a Program as it is outside one."""

from contextlib import nullcontext

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from tests.support.refusals import refused

MISTAKES = {
    "3 is not 2": lambda x: x + x.T,
    "3 wide, but the right one, [2, 3], is 2 tall": lambda x: x @ x,
    "is no matrix": lambda x: x @ 2,
    "no axis 2": lambda x: ops.sum(x, 2),
    "named twice": lambda x: ops.sum(x, (0, -2)),
    "do not fill": lambda x: ops.reshape(x, [4, -1]),
    "At most one": lambda x: ops.reshape(x, [-1, -1]),
    "only a size of 1 can be removed": lambda x: ops.squeeze(x, 0),
    "name each of the 2 axes": lambda x: ops.transpose(x, [0]),
    "do not join": lambda x: ops.concat([x, x.T]),
    "does not split into 2": lambda x: ops.split(x, 2, axis=1),
    "does not split into (4, -1)": lambda x: ops.split(x, [4, -1], axis=1),
    "no position 2": lambda x: x[2],
    "more indices": lambda x: x[0, 0, 0],
    "positions are integers, not float32": lambda x: x[x],
    "Divide with //": lambda x: x[: 3 / 2],
    "only one ...": lambda x: x[..., 0, ...],
    "2 is not 3": lambda x: x[[0, 1], [0, 1, 2]],
    "does not fit [2]": lambda x: x[[True]],
    "no named columns": lambda x: x["price"],
    "no list of whole numbers": lambda x: x.reshape(6 / 2, 2),
    "does not fit [2, 3]": lambda x: ops.einsum("ijk->i", x),
    "no diagonal": lambda x: ops.einsum("ii", x),
    "299 does not fit in uint8": lambda x: ops.arange(300, dtype="uint8"),
    "letters first": lambda x: ops.einsum(x, "ij"),
    "for each of 2 axes": lambda x: ops.pad(x, (1, 1, 1, 1)),
    "A width is -1": lambda x: ops.pad(x, -1),
    "broadcasts [2, 3] to [2, 2, 3]": lambda x: ops.layer_norm(x, x[:, None], axis=1),
    "needs integers": lambda x: ops.take(x, x),
    "needs floats": lambda x: ops.exp(ops.cast(x, "int32")),
    "needs booleans": lambda x: ops.where(x, x, x),
    "every size must be known": lambda x: ops.fill([None, 2], 0),
}


@pytest.mark.parametrize("mode", [nullcontext, flow.Program])
@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_explained(words, mode):
    with refused(words), mode():
        MISTAKES[words](flow.Tensor(np.ones((2, 3), "float32")))


def test_a_shape_error_marks_the_sizes_that_clash():
    with refused("matmul") as caught:
        flow.Tensor(np.ones((5, 2, 3))) @ np.ones((4, 2))
    assert caught.value.clashes == [(0, 2), (1, 0)]


@pytest.mark.parametrize("row", [-1, 2])
def test_an_index_never_wraps_round(row, place):
    with flow.Program() as program:
        ops.take(flow.Tensor([1.0, 2.0]), flow.input("rows", [None], "int64"))
    with refused(f"from 0 to 1, but got {row}", kind=IndexError):
        flow.Executor(place).run(program, {"rows": [0, row]})
