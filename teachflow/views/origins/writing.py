"""Writes out a cell's arithmetic, by replacing its parts until only numbers are left."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.parts import Arrays, Cells, Formula, Named, Part, Series, value
from teachflow.views.origins.rules import parts_of
from teachflow_widgets.numbers import number_text
from teachflow_widgets.workings import Aside, largest, marked

LONGEST_TEXT = 2000  # past this, an intermediate result is written as its number


def written(
    output: Tensor,
    cell: int,
    makers: dict[Tensor, Node],
    arrays: Arrays,
    inputs: dict[Tensor, int],
    most_terms: int,
) -> tuple[str, list[Aside]]:
    asides: dict[str, Aside] = {}

    @cache
    def of_cell(x: Tensor, at: int, in_series: bool) -> str:
        number = number_text(arrays[x].flat[at])
        if x not in makers:
            return marked(inputs[x], at, number) if x in inputs else number
        part = parts_of(makers[x], arrays, x, np.array([at]))
        if in_series and _has_series(part):  # a sum of sums would fill the page
            return number
        text = of_part(part.part if x is output and isinstance(part, Named) else part, 0, in_series)
        return text if len(text) <= LONGEST_TEXT or x is output else number

    def of_part(part: Part, term: int, in_series: bool) -> str:
        if isinstance(part, Cells):
            return of_cell(part.tensor, int(part.at[term]), in_series)
        if isinstance(part, Named):
            return of_named(part)
        if isinstance(part, Series):
            return of_series(part, in_series)
        if isinstance(part, Formula):
            return _filled(part.template, lambda i: of_part(part.operands[i], term, in_series))
        return number_text(part[term])

    def of_named(named: Named) -> str:
        number, kind = number_text(value(named, arrays)[0]), named.name.partition("[")[0]
        if kind not in asides:  # of weight[0], weight[1] and so on, the first stands for all
            asides[kind] = Aside(named.name, of_part(named.part, 0, False), number)
        return number

    def of_series(series: Series, in_series: bool) -> str:
        numbers = value(series.terms, arrays)
        if numbers.size <= 1:
            return of_part(series.terms, 0, in_series) if numbers.size else "0"
        chosen = largest(numbers, most_terms)
        texts = [of_part(series.terms, term, True) for term in chosen]
        if series.joiner != ", ":
            loose = "+−" if series.joiner == " + " else "+−/"
            texts = [_bracketed(text, loose) for text in texts]
        if rest := numbers.size - len(chosen):
            total = series.combine(np.delete(numbers, chosen))
            texts.append(f"[{rest:,} more: {number_text(total)}]")
        return series.joiner.join(texts)

    return of_cell(output, cell, False), list(asides.values())


def _has_series(part: Part) -> bool:
    if isinstance(part, Formula):
        return any(map(_has_series, part.operands))
    return isinstance(part, Series)


def _filled(template: str, operand: Callable[[int], str]) -> str:
    def fill(blank: re.Match[str]) -> str:
        before, after = template[: blank.start()], template[blank.end() :]
        text = operand(int(blank[1]))
        if before[-1:] + after[:1] in ("", "()", "(,") or before.endswith(", "):
            return text
        if after.startswith(("²", " ^ ")):
            return text if re.fullmatch(r"(\{\d+:\d+:)?[\d.]+\}?", text) else f"({text})"
        if after.startswith((" + ", " − ")) and not before:
            return _bracketed(text, "")
        if after.startswith(" · ") and not before:
            return _bracketed(text, "+−")
        return _bracketed(text, "+−" if before.endswith((" + ", " − ")) and not after else "+−·/")

    return re.sub(r"\{(\d)\}", fill, template)


def _bracketed(text: str, loose: str) -> str:
    """In brackets if it is negative, or has a `loose` operator or one that is not arithmetic."""
    outside = text
    while (shorter := re.sub(r"\([^()]*\)|\[[^\]]*\]", "_", outside)) != outside:
        outside = shorter
    operators = set(outside.split(" ")[1::2])
    negative = not operators and re.match(r"(\{\d+:\d+:)?[-−]", outside)
    return f"({text})" if negative or operators - (set("+−·/") - set(loose)) else text
