"""The matrix product, which does most of a network's work."""

from collections.abc import Sequence

from teachflow.core.autodiff import Gradients, each
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.creation import ones_like
from teachflow.ops.rearranging import expand_dims, squeeze
from teachflow.ops.reductions import unbroadcast
from teachflow.ops.shapes import Shaped, broadcast_shapes, common_dtype, differ
from teachflow_kernels import matrices as kernels


def _product_shape(x: Shaped, y: Shaped) -> Spec:
    """(..., n, k) @ (..., k, m) gives (..., n, m). A vector lacks its n or its m."""
    if not x.shape or not y.shape:
        raise ShapeError("a single number is no matrix.", "Multiply by a number with *.")
    inner = max(len(y.shape) - 2, 0)
    if differ(x.shape[-1], y.shape[inner]):
        raise ShapeError(
            f"the left matrix, {shape_text(x.shape)}, is {x.shape[-1]} wide, but the right one, "
            f"{shape_text(y.shape)}, is {y.shape[inner]} tall.",
            "A matrix product needs as many columns on the left as there are rows on the right.",
            [(0, len(x.shape) - 1), (1, inner)],
        )
    batch = broadcast_shapes(x.shape[:-2], y.shape[:-2])
    return Spec((*batch, *x.shape[-2:-1], *y.shape[inner + 1 :]), common_dtype(x, y))


def _as_matrices(g: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A vector counts as one column on the right, and as one row on the left."""
    if y.ndim == 1:
        g, y = expand_dims(g, -1), expand_dims(y, -1)
    if x.ndim == 1:
        g, x = expand_dims(g, -2), expand_dims(x, -2)
    return g, x, y


def _for_left(g: Tensor, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    g, left, right = _as_matrices(g, x, y)
    gradient = unbroadcast(g @ matrix_transpose(right), left)
    return squeeze(gradient, -2) if x.ndim == 1 else gradient


def _for_right(g: Tensor, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    g, left, right = _as_matrices(g, x, y)
    gradient = unbroadcast(matrix_transpose(left) @ g, right)
    return squeeze(gradient, -1) if y.ndim == 1 else gradient


def _transposed_shape(x: Shaped) -> Spec:
    if len(x.shape) < 2:
        raise ShapeError(f"{shape_text(x.shape)} is no matrix.", "Give it two axes or more.")
    return Spec((*x.shape[:-2], x.shape[-1], x.shape[-2]), x.dtype)


def _einsum_shape(*operands: Shaped, inputs: tuple[str, ...], output: str) -> Spec:
    sizes: dict[str, int | None] = {}
    for letters, x in zip(inputs, operands):
        for letter, size in zip(letters, x.shape):
            if differ(sizes.get(letter), size) and 1 not in (sizes[letter], size):
                raise ShapeError(f"the axis {letter!r} is both {sizes[letter]} and {size} long.")
            if letter not in sizes or size not in (None, 1) or sizes[letter] == 1:
                sizes[letter] = size
    return Spec(tuple(sizes[letter] for letter in output), common_dtype(*operands))


def _einsum_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    """The operand and the output swap places. Ones supply any axis that only the operand has."""
    inputs, output = node.attrs["inputs"], node.attrs["output"]

    def share(number: int, x: Tensor) -> Tensor:
        pairs = [pair for i, pair in enumerate(zip(inputs, node.inputs)) if i != number]
        if not _has_every_axis(pairs, output, inputs[number], x):
            pairs.append((inputs[number], ones_like(x)))
        terms, operands = zip(*pairs, (output, arriving[0]))
        total = einsum(*operands, inputs=terms, output=inputs[number])
        return unbroadcast(total, x)

    return [share(i, x) if wanted[i] else None for i, x in enumerate(node.inputs)]


def _has_every_axis(others: list[tuple[str, Tensor]], output: str, term: str, x: Tensor) -> bool:
    sized = {pair for letters, y in others for pair in zip(letters, y.shape) if pair[1] is not None}
    return all(letter in output or (letter, size) in sized for letter, size in zip(term, x.shape))


# A letter names each axis, and those that the output lacks are summed: ("ij", "jk") to "ik" is
# matmul. No operand names a letter twice.
einsum: Op = Op("einsum", kernels.einsum, _einsum_shape, _einsum_gradient)
matmul = Op("matmul", kernels.matmul, _product_shape, each(_for_left, _for_right), "{0} @ {1}")
matrix_transpose: Op = Op(
    "matrix_transpose",
    kernels.matrix_transpose,
    _transposed_shape,
    each(lambda g, out, x: matrix_transpose(g)),
    "{0}ᵀ",
)
