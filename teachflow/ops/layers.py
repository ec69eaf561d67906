"""The fused ops of `nn`'s layers: a linear layer, and a recurrent one over a padded batch."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.autodiff import Gradients, each, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.creation import or_zeros
from teachflow.ops.matrices import matmul
from teachflow.ops.reductions import unbroadcast
from teachflow.ops.shapes import Shaped, common_dtype, differ, fits, require, same
from teachflow_kernels import matrices, normalization, recurrent_layers
from teachflow_widgets.translation import translatable


def linear(x: Any, weight: Any, bias: Any = None) -> Tensor:
    """Each row of `x` times a weight of shape (outputs, inputs), plus a bias.

    out = x @ weightᵀ + bias
    gradient of x = g @ weight
    gradient of weight = gᵀ @ x
    gradient of bias = Σ g
    """
    return _linear(x, weight) if bias is None else _affine(x, weight, bias)


def _linear_shape(x: Shaped, weight: Shaped, *bias: Shaped) -> Spec:
    if not x.shape or len(weight.shape) != 2 or differ(x.shape[-1], weight.shape[1]):
        raise ShapeError(
            f"a weight of shape {shape_text(weight.shape)} does not fit {shape_text(x.shape)}.",
            "The weight is [outputs, inputs], and the inputs lie along the last axis.",
            [(0, -1), (1, -1)],
        )
    if bias and not fits(bias[0], weight.shape[:1]):
        raise ShapeError(f"the bias must have shape {shape_text(weight.shape[:1])}.")
    return Spec((*x.shape[:-1], weight.shape[0]), common_dtype(x, weight, *bias))


_linear_gradient = each(
    lambda g, out, x, weight, *bias: matmul(g, weight),
    lambda g, out, x, weight, *bias: _weight_grad(g, x),
    lambda g, out, x, weight, bias: unbroadcast(g, bias),
)
_linear = Op("linear", matrices.linear, _linear_shape, _linear_gradient, "{0} @ {1}ᵀ")
_affine = Op("affine", matrices.linear, _linear_shape, _linear_gradient, "{0} @ {1}ᵀ + {2}")
# Transposing matmul's gradient would give the same numbers, but column by column in memory, and
# the optimizer's arithmetic on two layouts is several times slower.
_weight_grad: Op = Op(
    "linear_weight_grad",
    matrices.linear_weight_gradient,
    lambda g, x: Spec((g.shape[-1], x.shape[-1]), g.dtype),
    each(lambda h, out, g, x: _linear(x, h), lambda h, out, g, x: matmul(g, h)),
    "{0}ᵀ @ {1}",
)


def _recurrent_shapes(
    x: Shaped, start: Shaped, *others: Shaped, cell: str, **attrs: Any
) -> list[Spec]:
    """The `others` are two weights, two biases and perhaps the lengths."""
    require("f", x)
    if len(x.shape) != 3 or len(start.shape) != 3:
        raise ShapeError("it needs an input [steps, batch, width] and a state with three axes.")
    kind, (steps, batch, width), size = recurrent_layers.CELLS[cell], x.shape, start.shape[2]
    rows = size and kind.blocks * size
    needs = {"the state": (kind.states, batch, size), "weight_ih": (rows, width)}
    needs |= {"weight_hh": (rows, size), "bias_ih": (rows,), "bias_hh": (rows,)}
    for (name, needed), given in zip([*needs.items(), ("the lengths", (batch,))], [start, *others]):
        if not fits(given, needed):
            raise ShapeError(
                f"for {batch or 'these'} sequences, {name} must have shape {shape_text(needed)}.",
                "If the batch is the input's first axis, pass batch_first=True.",
            )
    dtype = common_dtype(x, start, *others[:4])
    shapes = (steps, batch, size), (kind.states, batch, size), (steps, kind.kept, batch, size)
    return [Spec(shape, dtype) for shape in shapes]


def _through_time(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    x, _, weight_ih, weight_hh, _, _, *lengths = node.inputs
    given = *or_zeros(arriving[:2], node.outputs), node.outputs[2], x, weight_ih, weight_hh
    return _recurrent_grad.apply(*given, *lengths, **node.attrs)


def _recurrent_grad_shapes(g: Shaped, g_end: Shaped, *others: Shaped, **attrs: Any) -> list[Spec]:
    x, weight_ih, weight_hh = others[1:4]
    bias = Spec(weight_hh.shape[:1], x.dtype)
    return [same(x), same(g_end), same(weight_ih), same(weight_hh), bias, bias]


recurrent_layer = Op(
    "recurrent_layer",
    recurrent_layers.recurrent_layer,
    _recurrent_shapes,
    _through_time,
    translatable(
        "at each step, {cell}({0} @ {2}ᵀ + {4}, previous state @ {3}ᵀ + {5})\n"
        "the state after the last step\n"
        "the state before each step, and its gates"
    ),
)
_recurrent_grad = Op(
    "recurrent_layer_grad",
    recurrent_layers.recurrent_layer_gradient,
    _recurrent_grad_shapes,
    formula=translatable(
        "the gates' gradient @ {4}\n"
        "what is left of {0} before the first step\n"
        "Σ over steps: the gates' gradientᵀ @ {3}\n"
        "Σ over steps: the gates' gradientᵀ @ previous state\n"
        "Σ over steps: the gates' gradient\n"
        "Σ over steps: the gates' gradient"
    ),
)
# Its `training` is what `clone(for_test=True)` switches off.
count_batch = Op(
    "count_batch",
    normalization.count_batch,
    same,
    flat,
    translatable("{0} + 1, or in testing {0}"),
)
