"""The parts of one cell's arithmetic: cells of other tensors, formulas of them, and series.

A part stands for many numbers at once, so a sum of 30,000 products is three objects.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow_kernels.precision import widened
from teachflow_widgets.numbers import Array

MOST_TERMS = 16  # of a series that is written in full
Arrays = dict[Tensor | Node, Any]  # under its node, a rule may keep what all its cells need


class Unexplained(Exception):
    """The cell's arithmetic cannot be written out."""


@dataclass(frozen=True)
class Cells:
    tensor: Tensor
    at: Array  # positions in reading order; in a series, one position serves every term
    digits: int = 4


@dataclass(frozen=True)
class Formula:
    """An operand that the template does not mention only decides which cells are read."""

    template: str
    operands: list[Part]
    compute: Callable[..., Any] | None = None  # for a term of a series, or to pass a gradient on
    symbols: str = ""  # the same, with names in place of the numbers


@dataclass(frozen=True)
class Series:
    terms: Part
    joiner: str = " + "
    combine: Callable[..., Any] = np.sum


@dataclass(frozen=True)
class Named:
    """It is written as its number, and worked out on a line of its own."""

    name: str
    part: Part


Part: TypeAlias = Cells | Formula | Series | Named | Array  # an array holds plain numbers


def value(part: Part, arrays: Arrays) -> Array:
    match part:
        case Cells(tensor, at):
            return np.asarray(widened(arrays[tensor].flat[at], 1))  # as kernels do with float16
        case Named(_, inner):
            return value(inner, arrays)
        case Series(terms, _, combine):
            return np.atleast_1d(combine(value(terms, arrays)))
        case Formula(_, operands, compute):
            assert compute
            return np.asarray(compute(*(value(operand, arrays) for operand in operands)))
    return part


def numbered(array: Array) -> Array:
    """Each cell's position, in the array's own shape."""
    return np.arange(array.size).reshape(array.shape)


def products(*factors: Part) -> Series:
    template = " · ".join(f"{{{i}}}" for i in range(len(factors)))
    return Series(Formula(template, list(factors), lambda *numbers: math.prod(numbers)))


def divided(total: Series, count: int) -> Formula:
    return Formula(f"{{0}} / {count}", [total], lambda number: number / count)


def which_output(node: Node, y: Tensor) -> int:
    """`list.index` would compare the tensors' numbers."""
    return next(i for i, output in enumerate(node.outputs) if output is y)
