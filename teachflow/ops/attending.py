"""Attention: each query takes a weighted mean of the values, by how well it matches their keys.

It is two ops: `attention_weights`, which does the first four lines of `plain_attention`, and a
matrix product. So whatever watches a run sees the weights that were really used.
"""

import math
from collections.abc import Sequence
from typing import Any

from teachflow.core.arguments import flag
from teachflow.core.autodiff import Gradients
from teachflow.core.errors import ShapeError, WrongTypeError, shape_text
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.arithmetic import where
from teachflow.ops.composing import composite
from teachflow.ops.functions import sqrt
from teachflow.ops.matrices import matmul, matrix_transpose
from teachflow.ops.precision import in_float32
from teachflow.ops.probabilities import softmax, softmax_gradient
from teachflow.ops.reductions import element_count, unbroadcast
from teachflow.ops.shapes import Shaped, broadcast_shapes, common_dtype, differ, require, stretches
from teachflow_kernels import attention as kernels
from teachflow_widgets.translation import translatable


def plain_attention(q: Any, k: Any, v: Any, mask: Any) -> Any:
    scores = q @ matrix_transpose(k)  # [queries, keys]
    scores = scores / math.sqrt(q.shape[-1])
    scores = where(mask, scores, -math.inf)
    weights = softmax(scores)  # each row adds up to 1
    return weights @ v


@composite
def attention(q: Any, k: Any, v: Any, mask: Any = None, causal: bool = False) -> Tensor:
    """For each query, a weighted mean of the values. All three are [..., time, width].

    `mask` is [..., queries, keys], and True in it means "may look". With `causal`, query i may look
    only at keys 0 to i. A query that may look nowhere gives zeros. The leading axes broadcast.

    out = weights @ v, where weights = softmax(q @ kᵀ / sqrt(width))
    gradient of v = weightsᵀ @ g
    gradient of q = s @ k / sqrt(width), where s = weights · (h − Σ h · weights) and h = g @ vᵀ
    gradient of k = sᵀ @ q / sqrt(width)
    """
    k, v, masks = as_tensor(k), as_tensor(v), [] if mask is None else [as_tensor(mask)]
    if masks and masks[0].dtype != bool:
        raise WrongTypeError(
            f"attention: the mask must be booleans, not {masks[0].dtype}.",
            "True means that a query may attend to a key. For ones and zeros, pass mask == 1.",
        )
    weights = attention_weights(q, k, *masks, causal=flag("causal", causal))
    if v.ndim < 2 or differ(k.shape[-2], v.shape[-2]):
        raise ShapeError(
            f"attention: the keys are {shape_text(k.shape)}, but the values {shape_text(v.shape)}.",
            "Each key needs one value, so their second-to-last sizes must be equal.",
        )
    return matmul(weights, v)


def _weights_shape(q: Shaped, k: Shaped, *masks: Shaped, causal: bool) -> Spec:
    require("f", q)
    if min(len(q.shape), len(k.shape)) < 2 or differ(q.shape[-1], k.shape[-1]):
        raise ShapeError(
            f"the queries are {shape_text(q.shape)}, and the keys {shape_text(k.shape)}.",
            "Both must be [..., time, width], with the same width.",
            [(0, -1), (1, -1)],
        )
    batch, pairs = broadcast_shapes(q.shape[:-2], k.shape[:-2]), (q.shape[-2], k.shape[-2])
    for mask in masks:
        if not stretches(mask.shape[-2:], pairs):
            raise ShapeError(
                f"the mask is {shape_text(mask.shape)}, but there are {pairs[0]} queries and "
                f"{pairs[1]} keys.",
                "It must be [..., queries, keys]. A size of 1 is broadcast.",
            )
        batch = broadcast_shapes(batch, mask.shape[:-2])
    return Spec((*batch, *pairs), common_dtype(q, k, *(m for m in masks if m.dtype != bool)))


def _weights_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    return _shares(arriving[0], node.outputs[0], node.inputs, wanted)


@in_float32
def _shares(g: Any, weights: Tensor, inputs: list[Tensor], wanted: Sequence[bool]) -> Gradients:
    """A weight that the mask made 0 passes nothing back, so the mask need not be read again."""
    q, k, *masks = inputs
    for_scores = softmax_gradient(g, weights, weights, axis=-1)
    scale = sqrt(element_count(q, axis=-1))
    return [
        unbroadcast(for_scores @ k, q) / scale if wanted[0] else None,
        unbroadcast(matrix_transpose(for_scores) @ q, k) / scale if wanted[1] else None,
        *(unbroadcast(for_scores, mask) for mask in masks if wanted[2]),
    ]


# Its inputs are q, k and perhaps a mask. A mask of floats is added to the scores.
attention_weights = Op(
    "attention_weights",
    kernels.attention_weights,
    _weights_shape,
    _weights_gradient,
    translatable("softmax(masked({0} @ {1}ᵀ / sqrt(width)))"),
)
