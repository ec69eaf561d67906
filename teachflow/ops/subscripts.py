"""`einsum`: products and sums that are written with a letter for each axis."""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_letters
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.literals import as_tensors
from teachflow.core.tensor import Tensor
from teachflow.ops import matrices
from teachflow.ops.composing import composite
from teachflow.ops.dynamic import arange, size_along
from teachflow.ops.shapes import checked_axis, differ


@composite
def einsum(subscripts: str, *operands: Any) -> Tensor:
    """Multiply the operands, and sum over each letter that the result lacks, as NumPy does.

    out[i, k] = Σ x[i, j] · y[j, k] over j, for "ij,jk->ik"
    gradient of x = einsum("ik,jk->ij", g, y): the operand and the result swap places
    """
    if not isinstance(subscripts, str):
        raise WrongTypeError("einsum takes its letters first.", 'Write einsum("ij,jk->ik", x, y).')
    tensors = as_tensors(operands)
    spare = [letter for letter in ascii_letters if letter not in subscripts]
    terms, output = _spelled_out(subscripts.replace(" ", ""), tensors, spare)
    for number, (term, x) in enumerate(list(zip(terms, tensors))):
        for axis, letter in enumerate(term):
            if letter in term[:axis]:  # a diagonal: give it a new letter, and tie the two together
                if differ(x.shape[axis], x.shape[term.index(letter)]):
                    raise ShapeError(f"einsum: {shape_text(x.shape)} has no diagonal {term!r}.")
                twin, positions = spare.pop(), arange(size_along(x, axis))
                terms[number] = terms[number][:axis] + twin + term[axis + 1 :]
                terms.append(letter + twin)
                tensors.append((positions[:, None] == positions).astype(x.dtype))
    return matrices.einsum(*tensors, inputs=tuple(terms), output=output)


def _spelled_out(
    subscripts: str, operands: Sequence[Tensor], spare: list[str]
) -> tuple[list[str], str]:
    """The letters of each operand and of the result, with spare ones in place of `...`."""
    left, arrow, output = subscripts.partition("->")
    terms = left.split(",")
    well_formed = all(re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", t) for t in [*terms, output])
    gaps = [x.ndim - len(term.replace("...", "")) for term, x in zip(terms, operands)]
    fits = all(gap >= 0 if "..." in term else gap == 0 for term, gap in zip(terms, gaps))
    if not (well_formed and fits and len(terms) == len(operands)):
        shapes = " and ".join(shape_text(x.shape) for x in operands) or "no tensors"
        raise ShapeError(
            f"einsum: {subscripts!r:.60} does not fit {shapes}.",
            "Give each tensor a letter for each of its axes, as in 'ij,jk->ik'.",
        )
    if not arrow:
        output = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    batch = "".join(spare[: max(gaps)])
    terms = [term.replace("...", batch[len(batch) - gap :]) for term, gap in zip(terms, gaps)]
    output = output.replace("...", batch)
    if len(set(output)) < len(output) or not set(output) <= set("".join(terms)):
        raise ShapeError("einsum: each letter after -> must be there once, and also before it.")
    return terms, output


def tensordot(x: Tensor, y: Tensor, axes: Any) -> Tensor:
    """Multiply and sum along paired axes: [those of x, those of y], or x's last n, y's first."""
    if isinstance(axes, int):
        if not 0 <= axes <= min(x.ndim, y.ndim):
            raise UsageError(f"Shapes {x.shape} and {y.shape} have no {axes} axes to pair.")
        axes = [range(-axes, 0), range(axes)]
    if len(axes) != 2 or np.size(axes[0]) != np.size(axes[1]):
        raise UsageError("axes is a number, or two lists of the same length.")
    left, right = list(ascii_letters[: x.ndim]), list(ascii_letters[x.ndim :][: y.ndim])
    for i, j in zip(np.ravel(axes[0]).tolist(), np.ravel(axes[1]).tolist()):
        right[checked_axis(j, y.ndim)] = left[checked_axis(i, x.ndim)]
        if differ(x.shape[i], y.shape[j]):
            raise ShapeError(f"axis {i} of {x.shape} and axis {j} of {y.shape} differ.")
    kept = "".join(letter for letter, uses in Counter(left + right).items() if uses == 1)
    return matrices.einsum(x, y, inputs=("".join(left), "".join(right)), output=kept)
