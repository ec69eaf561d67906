"""The losses that have kernels. Each gives one number for each sample.

Classes lie along the last axis. Labels are either the numbers of classes, and then the losses have
their shape, or floats: a row of probabilities for each sample.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from teachflow.core.autodiff import Gradients, each
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.arithmetic import add, maximum, where
from teachflow.ops.classes import as_labels, check_labels, fix_for_labels
from teachflow.ops.creation import ones_like
from teachflow.ops.functions import log, sigmoid
from teachflow.ops.precision import in_float32
from teachflow.ops.probabilities import log_softmax, softmax_gradient
from teachflow.ops.rearranging import expand_dims
from teachflow.ops.shapes import Shaped, checked_axis, identical, like_last, only, require, same
from teachflow_kernels import losses as kernels
from teachflow_kernels.arrays import Array


def cross_entropy(probabilities: Any, labels: Any, ignore_index: int | None = None) -> Tensor:
    """−log of the probability given to each label. A label equal to `ignore_index` costs 0.

    out = −log(p[label])
    gradient of p = −g · one_hot(label) / p
    """
    labels = as_labels(labels)
    if _are_probabilities(labels, ignore_index):
        return _soft_cross_entropy(probabilities, labels)
    return _cross_entropy(probabilities, labels, ignore_index=ignore_index)


def softmax_with_cross_entropy(
    logits: Any, labels: Any, ignore_index: int | None = None, max_gap: float | None = None
) -> tuple[Tensor, Tensor]:
    """The cross-entropy of softmax(logits), and that softmax. As one op it is faster and exact.

    out = −log(softmax(logits)[label])
    gradient of logits = g · (softmax(logits) − one_hot(label))
    """
    labels = as_labels(labels)
    if _are_probabilities(labels, ignore_index):
        losses, probabilities = _soft_fused.apply(logits, labels, max_gap=max_gap)
    else:
        attrs = {"ignore_index": ignore_index, "max_gap": max_gap}
        losses, probabilities = _fused.apply(logits, labels, **attrs)
    return losses, probabilities


def sigmoid_cross_entropy(logits: Any, targets: Any) -> Tensor:
    """The cross-entropy of each element as a yes-or-no question, with sigmoid(logits) for yes.

    out = log(1 + exp(logits)) − logits · targets
    gradient of logits = g · (sigmoid(logits) − targets)
    """
    return _sigmoid_cross_entropy(logits, targets)


def _checked_binary(p: Array, targets: Array) -> Array:
    if ((p < 0) | (p > 1)).any():
        raise UsageError(
            "it needs probabilities, but some predictions are not from 0 to 1.",
            "End the network with a sigmoid or, better, use BCEWithLogitsLoss.",
        )
    if ((targets < 0) | (targets > 1)).any():
        raise UsageError("some targets are not from 0 to 1.", "Write 0 for no and 1 for yes.")
    return kernels.binary_cross_entropy(p, targets)


def _are_probabilities(labels: Any, ignore_index: int | None) -> bool:
    soft = getattr(labels.dtype, "kind", "") == "f"
    if soft and ignore_index is not None:
        raise UsageError("ignore_index needs whole-number labels, but these are floats.")
    return soft


def _labelled_shape(scores: Shaped, labels: Shaped, **attrs: Any) -> Spec:
    require("f", scores)
    check_labels(scores, labels)
    return Spec(labels.shape, scores.dtype)


def _targeted_shape(scores: Shaped, targets: Shaped, **attrs: Any) -> Spec:
    checked_axis(-1, len(scores.shape))
    try:
        return Spec(identical(scores, targets).shape[:-1], scores.dtype)
    except ShapeError as error:
        if targets.shape[len(scores.shape) - 1 :] in [(), (1,)]:  # one number for each sample
            error.fix = "Float labels are a probability for each class. " + fix_for_labels(
                scores, targets, "", "the squared error"
            )
        raise


def _soft_for_probabilities(g: Tensor, out: Tensor, p: Tensor, targets: Tensor) -> Tensor:
    return -expand_dims(g, -1) * targets / where((p == 0) & (targets == 0), 1, p)  # not 0 / 0


@in_float32
def _binary_for_probabilities(g: Tensor, out: Tensor, p: Tensor, targets: Tensor) -> Tensor:
    return g * (p - targets) / maximum(p * (1 - p), 1e-12)


def _fused_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    """Softmax and log nearly cancel, which leaves g · (probabilities − labels)."""
    (logits, labels), (g, g_probabilities), probabilities = node.inputs, arriving, node.outputs[1]
    shares, for_labels = [], None
    if g_probabilities is not None:
        shares.append(softmax_gradient(g_probabilities, probabilities, logits, axis=-1))
    if g is not None and node.op is _fused:
        ignored = node.attrs["ignore_index"]
        shares.append(_fused_grad(g, labels, probabilities, ignore_index=ignored))
    elif g is not None:
        g = expand_dims(g, -1)
        shares.append(g * (probabilities - labels))
        for_labels = -g * log_softmax(logits) if wanted[1] else None
    return [reduce(add, shares), for_labels]


def _second_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    """Of g · (probabilities − labels), which is linear in both g and the probabilities."""
    (g, labels, p), h, ignored = node.inputs, arriving[0], node.attrs["ignore_index"]
    is_column = g.ndim == p.ndim
    for_g = (_fused_grad(ones_like(g), labels, p, **node.attrs) * h).sum(-1, keepdims=is_column)
    g = g if ignored is None else where(labels.astype("int64") == ignored, 0, g)
    return [for_g, None, (g if is_column else expand_dims(g, -1)) * h]


_cross_entropy = Op(
    "cross_entropy",
    kernels.cross_entropy,
    _labelled_shape,
    each(lambda g, out, p, labels, **attrs: _cross_entropy_grad(g, labels, p, **attrs)),
    "−log({0}[{1}])",
)
_cross_entropy_grad: Op = Op(
    "cross_entropy_grad",
    kernels.cross_entropy_gradient,
    like_last,
    formula="−{0} · one_hot({1}) / {2}",
)
_soft_cross_entropy = Op(
    "soft_cross_entropy",
    kernels.soft_cross_entropy,
    only("f", _targeted_shape),
    each(_soft_for_probabilities, lambda g, out, p, targets: -expand_dims(g, -1) * log(p)),
    "−Σ {1} · log({0})",
)
_fused = Op(
    "softmax_cross_entropy",
    kernels.softmax_cross_entropy,
    lambda logits, labels, **attrs: [_labelled_shape(logits, labels), same(logits)],
    _fused_gradient,
    "−log(softmax({0})[{1}])\nsoftmax({0})",
)
_fused_grad: Op = Op(
    "softmax_cross_entropy_grad",
    kernels.softmax_cross_entropy_gradient,
    like_last,
    _second_gradient,
    "{0} · ({2} − one_hot({1}))",
)
_soft_fused = Op(
    "soft_softmax_cross_entropy",
    kernels.soft_softmax_cross_entropy,
    lambda logits, targets, **attrs: [_targeted_shape(logits, targets), same(logits)],
    _fused_gradient,
    "−Σ {1} · log(softmax({0}))\nsoftmax({0})",
)
_sigmoid_cross_entropy = Op(
    "sigmoid_cross_entropy",
    kernels.sigmoid_cross_entropy,
    only("f", identical),
    each(
        lambda g, out, logits, targets: g * (sigmoid(logits) - targets),
        lambda g, out, logits, targets: -g * logits,
    ),
    "log(1 + exp({0})) − {0} · {1}",
)
binary_cross_entropy = Op(
    "binary_cross_entropy",
    _checked_binary,
    only("f", identical),
    each(_binary_for_probabilities, lambda g, out, p, targets: g * log((1 - p) / p)),
    "−{1} · log({0}) − (1 − {1}) · log(1 − {0})",
)
