"""The rules of forward mode: from the tangents of an op's inputs to those of its outputs.

A tangent says how fast a value moves. An input that stays put has None.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from teachflow.core.autodiff import Gradients, add_all
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import OPS, Tensor
from teachflow.ops.creation import zeros_like
from teachflow.ops.reductions import broadcast_like

TangentRule = Callable[[Node, Gradients], Sequence[Tensor]]


def linear(node: Node, tangents: Gradients) -> Sequence[Tensor]:
    """A linear op does to the tangents just what it does to the values."""
    inputs = list(node.inputs)
    for i, (x, tangent) in enumerate(zip(node.data_inputs, tangents)):
        if x.dtype.kind == "f":
            inputs[i] = zeros_like(x) if tangent is None else tangent
    return node.op.apply(*inputs, **node.attrs)


def bilinear(node: Node, tangents: Gradients) -> Sequence[Tensor]:
    """The product rule: each factor in turn is replaced by its tangent."""
    terms = [
        node.op(*_with(node.inputs, i, tangent), **node.attrs)
        for i, tangent in enumerate(tangents)
        if tangent is not None
    ]
    return [add_all(terms)]


def elementwise(node: Node, tangents: Gradients) -> Sequence[Tensor]:
    """Each element is multiplied by its own slope, which is what the gradient rule does too."""
    assert node.op.gradient
    out, terms = node.outputs[0], []
    for i, (x, tangent) in enumerate(zip(node.inputs, tangents)):
        if tangent is not None:
            stretched = replace(node, inputs=_with(node.inputs, i, _stretched(x, out)))
            only_this = [j == i for j in range(len(tangents))]
            terms.append(node.op.gradient(stretched, [_stretched(tangent, out)], only_this)[i])
    return [add_all([term for term in terms if term is not None])]


def affine(node: Node, tangents: Gradients) -> Sequence[Tensor]:
    """A layer is a product, plus a bias."""
    terms = [] if tangents[2] is None else [broadcast_like(tangents[2], node.outputs[0])]
    if tangents[0] is not None or tangents[1] is not None:
        terms += bilinear(replace(node, op=OPS["linear"], inputs=node.inputs[:2]), tangents[:2])
    return [add_all(terms)]


_SERVES: dict[TangentRule, str] = {
    linear: """identity copy negative cast sum mean cumsum spread unbroadcast average_pool2d
        reshape reshape_like dynamic_reshape expand_dims squeeze transpose matrix_transpose concat
        split split_like index unindex take untake take_nd untake_nd put_nd pick unpick recall""",
    bilinear: """matmul einsum linear linear_weight_grad conv2d conv2d_transpose conv2d_input_grad
        conv2d_filter_grad""",
    # softmax mixes its elements, but its Jacobian is symmetric too, which is all that is needed.
    elementwise: """add subtract multiply divide power remainder maximum minimum where abs square
        sqrt exp log sin cos erf normal_cdf tanh fast_tanh sigmoid relu softmax""",
    affine: "affine",
}
_RULES = {name: rule for rule, names in _SERVES.items() for name in names.split()}


def tangent_rule(op: Op) -> TangentRule | None:
    return _RULES.get(op.name) if OPS.get(op.name) is op else None  # a user's op may share a name


def _with(inputs: Sequence[Tensor], position: int, x: Tensor) -> list[Tensor]:
    return [*inputs[:position], x, *inputs[position + 1 :]]


def _stretched(x: Tensor, out: Tensor) -> Tensor:
    return x if x.shape == out.shape and None not in x.shape else broadcast_like(x, out)
