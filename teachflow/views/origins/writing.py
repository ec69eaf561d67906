"""Writes out a cell's arithmetic, by replacing its parts until only numbers are left."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.parts import Arrays, Cells, Formula, Named, Part, Series, value
from teachflow.views.origins.rules import parts_of
from teachflow.views.origins.terms import in_readers_words
from teachflow_widgets.numbers import number_text
from teachflow_widgets.translation import tr
from teachflow_widgets.workings import Aside, largest, marked

LONGEST_TEXT = 2000  # past this, an intermediate result is written as its number
TERMS_ASIDE = 8  # of a series on a line of its own


def written(
    output: Tensor,
    cell: int,
    makers: dict[Tensor, Node],
    arrays: Arrays,
    inputs: dict[Tensor, int],
    names: dict[Tensor, str],
    most_terms: int,
) -> tuple[str, str, list[Aside]]:
    """Its symbols, its numbers, and the lines that they use. A tensor in `names` gets a line."""
    asides: dict[str, Aside] = {}

    @cache
    def made(x: Tensor, at: int) -> Part:
        part = parts_of(makers[x], arrays, x, np.array([at]))
        if x is output:
            return part.part if isinstance(part, Named) else part
        return Named(names[x], part) if x in names else part

    @cache
    def of_cell(x: Tensor, at: int, digits: int, in_series: bool, most: int) -> str:
        number = number_text(arrays[x].flat[at], digits)
        if x not in makers:
            return marked(inputs[x], at, number) if x in inputs else number
        part = made(x, at)
        if isinstance(part, Named):
            return of_named(part, number)
        if in_series and _has_series(part):  # a sum of sums would fill the page
            return number
        text = of_part(part, 0, in_series, most)
        return text if len(text) <= LONGEST_TEXT or x is output else number

    def of_part(part: Part, term: int, in_series: bool, most: int) -> str:
        if isinstance(part, Cells):
            at = int(part.at[term % part.at.size])
            return of_cell(part.tensor, at, part.digits, in_series, most)
        if isinstance(part, Named):
            return of_named(part, number_text(value(part, arrays)[0]))
        if isinstance(part, Series):
            return of_series(part, in_series, most)
        if isinstance(part, Formula):
            return _filled(
                part.template, lambda i: of_part(part.operands[i], term, in_series, most)
            )
        return number_text(part[term])

    def of_named(named: Named, number: str) -> str:
        kind = named.name.partition("[")[0]
        if kind not in asides:  # of weight[0], weight[1] and so on, the first stands for all
            text = of_part(named.part, 0, False, min(most_terms, TERMS_ASIDE))
            asides[kind] = Aside(in_readers_words(named.name), symbols(named.part), text, number)
        return number

    def of_series(series: Series, in_series: bool, most: int) -> str:
        numbers = value(series.terms, arrays)
        if numbers.size <= 1:
            return of_part(series.terms, 0, in_series, most) if numbers.size else "0"
        chosen = largest(numbers, most)
        texts = [of_part(series.terms, term, True, most) for term in chosen]
        if series.joiner != ", ":
            loose = "+−" if series.joiner == " + " else "+−/"
            texts = [_bracketed(text, loose) for text in texts]
        if rest := numbers.size - len(chosen):
            total = series.combine(np.delete(numbers, chosen))
            texts.append(tr("[{count:,} more: {total}]", count=rest, total=number_text(total)))
        return series.joiner.join(texts)

    def symbols(part: Part) -> str:
        if isinstance(part, Cells) and part.tensor in makers:  # it was only moved
            return symbols(made(part.tensor, int(part.at[0])))
        return in_readers_words(part.symbols) if isinstance(part, Formula) else ""

    text = of_cell(output, cell, 4, False, most_terms)
    examples_last = sorted(asides.values(), key=lambda aside: "[" in aside.name)
    return symbols(made(output, cell)), text, examples_last


def _has_series(part: Part) -> bool:
    if isinstance(part, Formula):
        return any(map(_has_series, part.operands))
    if isinstance(part, Named):
        return _has_series(part.part)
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

    return re.sub(r"\{(\d+)\}", fill, template)


def _bracketed(text: str, loose: str) -> str:
    """In brackets if it is negative, or has a `loose` operator or one that is not arithmetic."""
    outside = text
    while (shorter := re.sub(r"\([^()]*\)|\[[^\]]*\]", "_", outside)) != outside:
        outside = shorter
    operators = set(outside.split(" ")[1::2])
    negative = not operators and re.match(r"(\{\d+:\d+:)?[-−]", outside)
    return f"({text})" if negative or operators - (set("+−·/") - set(loose)) else text
