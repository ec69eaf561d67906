"""The checks of the lesson "A small GPT"."""

from typing import Any

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, call, exercise, expect


@exercise
def block(function: Any) -> str:
    def attention(x: Any) -> Any:
        return x[:, ::-1] * 2

    def mlp(x: Any) -> Any:
        return x * x

    def norm1(x: Any) -> Any:
        return x - 1

    def norm2(x: Any) -> Any:
        return x / 4

    x = Tensor([[[1.0, 2.0], [3.0, 5.0]]])
    middle, after_norm = x + attention(norm1(x)), norm1(x + attention(x))
    overwritten = norm1(x) + attention(norm1(x))
    itself = "Add to `x` itself, and not to its layer norm: `x = x + attention(norm1(x))`."
    both = "Each of the two steps adds its result to its input: `x = x + ...`."
    expect(
        call(function, x, norm1, attention, norm2, mlp),
        middle + mlp(norm2(middle)),
        (middle, "That is the first step. The MLP comes after it."),
        (mlp(norm2(attention(norm1(x)))), both),
        (mlp(norm2(middle)), both),
        (overwritten + mlp(norm2(overwritten)), itself),
        (norm2(overwritten) + mlp(norm2(overwritten)), itself),
        (middle + mlp(norm2(x)), "The MLP reads the result of the first step, and not the old x."),
        (x + mlp(norm2(middle)), "The second step adds to the result of the first."),
        (middle + mlp(norm1(middle)), "The second step has a layer norm of its own, `norm2`."),
        (middle + mlp(middle), "The MLP needs a layer norm before it too: `mlp(norm2(x))`."),
        (norm2(after_norm + mlp(after_norm)), "In a GPT, each layer norm comes before its part."),
        otherwise="Start with `x = x + attention(norm1(x))`.",
    )
    return "Only the input of each part is normalized. The sum x itself goes on unchanged."


@exercise
def added_parameters(answer: Any) -> str:
    expect(
        answer,
        12 * 64,
        (0, "Attention and the MLP do stay the same. But each position has an embedding."),
        (24 * 64, "That is the whole table of positions. It had 12 rows already."),
        (177_856 + 12 * 64, "That is the new total. How many more is it than before?"),
        (12, "Each new position needs a whole row, which is as long as the width."),
        otherwise="Look for the one table that has a row for each position.",
    )
    return "12 new rows of 64, in `positions`. A block uses the same weights at every position."


@exercise
def top_k(function: Any) -> str:
    p = np.array([0.1, 0.4, 0.05, 0.25, 0.2])
    for k, kept in [(2, [0, 1, 0, 1, 0]), (3, [0, 1, 0, 1, 1])]:
        given, right = p.copy(), p * kept / (p * kept).sum()
        got = call(function, given, k)
        if np.shape(got) != p.shape:
            raise Mistake("Return a probability for every token, with 0 for those that are out.")
        smallest, more = p * (p <= np.sort(p)[k - 1]), p * (p >= np.sort(p)[-k - 1])
        expect(
            got,
            right,
            (p * kept, "These no longer add up to 1. Divide them by their sum."),
            (smallest / smallest.sum(), "`np.sort` puts the smallest first. Keep the largest."),
            (more / more.sum(), "That keeps one token too many."),
            (np.sort(right), "Keep the order of `p`: a position in it is a token's id."),
            (np.sort(right)[::-1], "Keep the order of `p`: a position in it is a token's id."),
            otherwise="`np.sort(p)[-k]` is the smallest probability that stays.",
        )
        if not np.array_equal(given, p):
            raise Mistake("Your function changes the array that it is given. Work on a copy.")
    return "The k likeliest tokens keep their proportions, and no other can be drawn."
