"""The loss of a conditional random field, and its best tags. `teachflow_kernels.crf` has the maths.

>>> moves = [[0.0, 0], [0, 0], [0, -9], [-9, 0]]  # a change of tag costs 9
>>> viterbi([[3.0, 0], [0, 1], [3, 0]], [3], moves).tolist()
[0, 0, 0]
"""

from collections.abc import Sequence
from typing import Any

from teachflow.core.autodiff import Gradients, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.classes import as_labels, check_labels
from teachflow.ops.offsets import checked_offsets
from teachflow.ops.rearranging import reshape
from teachflow.ops.sequences import token_width
from teachflow.ops.shapes import INT64, Shaped, common_dtype, fits, same
from teachflow_kernels import crf as kernels
from teachflow_widgets.translation import translatable


def crf_loss(x: Any, lengths: Any, moves: Any, tags: Any) -> Tensor:
    """For each sequence, −log of the probability of its tags, among all ways to tag it.

    out = log Σ exp(score of a path) − score of the tags
    gradient of x = g · (the probability of each tag at each token − one_hot(tags))
    """
    return _loss(x, checked_offsets(lengths, x), moves, reshape(as_labels(tags), [-1]))


def viterbi(x: Any, lengths: Any, moves: Any) -> Tensor:
    """Each token's tag on the best path through its sequence. It has no gradient."""
    return _viterbi(x, checked_offsets(lengths, x), moves)


def _path_shape(x: Shaped, offsets: Shaped, moves: Shaped) -> Spec:
    tags = token_width(x)
    if not fits(moves, needed := (tags and tags + 2, tags)):
        raise ShapeError(
            f"{tags} tags need moves of shape {shape_text(needed)}, not {shape_text(moves.shape)}.",
            "Give the scores one column for each tag.",
        )
    common_dtype(x, moves)
    return Spec(x.shape[:1], INT64)


def _loss_shape(x: Shaped, offsets: Shaped, moves: Shaped, tags: Shaped) -> Spec:
    _path_shape(x, offsets, moves)
    check_labels(x, tags)
    return Spec((None,), x.dtype)


def _loss_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    g_x, g_moves = _loss_grad.apply(arriving[0], *node.inputs)
    return [g_x, None, g_moves]


_loss = Op(
    "crf_loss",
    kernels.loss,
    _loss_shape,
    _loss_gradient,
    translatable("log Σ exp(any path) − the path {3}"),
)
_loss_grad = Op(
    "crf_loss_grad",
    kernels.loss_gradient,
    lambda g, x, offsets, moves, tags: [same(x), same(moves)],
    formula=translatable(
        "{0} · (each tag's probability − one_hot({4}))\n"
        "Σ {0} · (each move's probability − whether {4} makes it)"
    ),
)
_viterbi = Op(
    "viterbi", kernels.viterbi, _path_shape, flat, translatable("the best path through {0} and {2}")
)
