"""`tf.linalg`: products of tensors. Its norms are in `_norms.py`."""

import re
from collections import Counter
from string import ascii_letters
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow import _operators
from teachflow.dialects.tensorflow._creating import eye
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._norms import global_norm, norm
from teachflow.dialects.tensorflow._shaping import axis_in
from teachflow.dialects.tensorflow._static import settled, size_along
from teachflow.dialects.tensorflow._tensor import operation, unwrap, unwrap_alike
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import matrices
from teachflow.ops.shapes import differ


@operation
def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
) -> Tensor:
    """The matrix product over the last two axes."""
    x, y = unwrap_alike(a, b)
    x = ops.matrix_transpose(x) if transpose_a or adjoint_a else x
    y = ops.matrix_transpose(y) if transpose_b or adjoint_b else y
    return _operators.matmul(x, y)


@operation
def tensordot(a: Any, b: Any, axes: Any) -> Tensor:
    """Multiply and sum along paired axes: [those of a, those of b], or a's last n, b's first."""
    x, y = unwrap_alike(a, b)
    pairs = [settled(side, "axes") for side in axes] if np.ndim(axes) else settled(axes, "axes")
    if isinstance(pairs, int):
        if not 0 <= pairs <= min(x.ndim, y.ndim):
            raise UsageError(f"Shapes {x.shape} and {y.shape} have no {pairs} axes to pair.")
        pairs = [list(range(-pairs, 0)), list(range(pairs))]
    if len(pairs) != 2 or np.size(pairs[0]) != np.size(pairs[1]):
        raise UsageError("axes is a number, or two lists of the same length.")
    left, right = list(ascii_letters[: x.ndim]), list(ascii_letters[x.ndim :][: y.ndim])
    for i, j in zip(np.ravel(pairs[0]).tolist(), np.ravel(pairs[1]).tolist()):
        right[axis_in(j, y.ndim)] = left[axis_in(i, x.ndim)]
        if differ(x.shape[i], y.shape[j]):
            raise invalid(f"tensordot: axis {i} of {x.shape} and axis {j} of {y.shape} differ.")
    kept = "".join(letter for letter, uses in Counter(left + right).items() if uses == 1)
    return matrices.einsum(x, y, inputs=("".join(left), "".join(right)), output=kept)


@operation
def einsum(equation: str, *inputs: Any, optimize: Any = None) -> Tensor:
    """Products and sums written with a letter for each axis: "ij,jk->ik" is matmul."""
    operands = unwrap_alike(*inputs) if inputs else []
    spare = [letter for letter in ascii_letters if letter not in equation]
    terms, output = _spelt_out(equation.replace(" ", ""), operands, spare)
    for number, term in enumerate(list(terms)):
        for axis, letter in enumerate(term):
            if letter in term[:axis]:  # a diagonal: give it a new letter, and tie the two together
                x, twin = operands[number], spare.pop()
                terms[number] = terms[number][:axis] + twin + term[axis + 1 :]
                terms.append(letter + twin)
                operands.append(unwrap(eye(size_along(x, axis), dtype=x.dtype)))
    return matrices.einsum(*operands, inputs=tuple(terms), output=output)


def _spelt_out(equation: str, operands: list[Tensor], spare: list[str]) -> tuple[list[str], str]:
    """The letters of each operand and of the result, with spare ones in place of `...`."""
    left, arrow, output = equation.partition("->")
    terms = left.split(",")
    well_formed = all(re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", t) for t in [*terms, output])
    gaps = [x.ndim - len(term.replace("...", "")) for term, x in zip(terms, operands)]
    fits = all(gap >= 0 if "..." in term else gap == 0 for term, gap in zip(terms, gaps))
    if not (well_formed and fits and len(terms) == len(operands)):
        raise invalid(
            f"einsum: {equation!r:.60} does not fit shapes {[x.shape for x in operands]}.",
            "Give each tensor a letter for each of its axes, as in 'ij,jk->ik'.",
        )
    if not arrow:
        output = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    batch = "".join(spare[: max(gaps)])
    terms = [term.replace("...", batch[len(batch) - gap :]) for term, gap in zip(terms, gaps)]
    output = output.replace("...", batch)
    if len(set(output)) < len(output) or not set(output) <= set("".join(terms)):
        raise invalid("einsum: each letter after -> must be there once, and also before it.")
    return terms, output


__all__ = ["einsum", "eye", "global_norm", "matmul", "norm", "tensordot"]
publish(globals())
