"""The fourth project, finished: a small GPT, and the four ops that it needs.

>>> model = GPT(tokens=30, context=8, width=16, heads=2, blocks=1)
>>> model(np.array([[4, 0, 7]])).data.shape
(1, 3, 30)

Between the layers, a tensor is [batch, positions, width].
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.notebook.projects.autodiff import Array, Tensor, apply, relu, reshape
from teachflow.notebook.projects.modules import Linear, Module, Parameter, Sequential, log_softmax


class Lookup:
    """Takes a row of the table for each of the integers `ids`."""

    def __init__(self, ids: Array) -> None:
        self.ids = ids

    def forward(self, table: Array) -> Any:
        return table[self.ids]

    def backward(self, g: Array, out: Array, table: Array) -> list[Array]:
        gradient = np.zeros_like(table)
        np.add.at(gradient, self.ids, g)  # `+=` would count a repeated id once
        return [gradient]


class Embedding(Module):
    def __init__(self, rows: int, width: int) -> None:
        self.table = Parameter(np.random.normal(0, 1, (rows, width)))

    def forward(self, ids: Array) -> Tensor:
        return apply(Lookup(ids), self.table)


class Softmax:
    """Along the last axis."""

    def forward(self, scores: Array) -> Any:
        return np.exp(log_softmax(scores))

    def backward(self, g: Array, out: Array, scores: Array) -> list[Array]:
        return [out * (g - (g * out).sum(axis=-1, keepdims=True))]


def softmax(scores: Any) -> Tensor:
    return apply(Softmax(), scores)


class Normalize:
    """Gives each vector along the last axis the mean 0 and the variance 1."""

    def deviation(self, x: Array) -> Any:
        return np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)

    def forward(self, x: Array) -> Any:
        return (x - x.mean(axis=-1, keepdims=True)) / self.deviation(x)

    def backward(self, g: Array, out: Array, x: Array) -> list[Array]:
        through_mean = g.mean(axis=-1, keepdims=True)
        through_variance = out * (g * out).mean(axis=-1, keepdims=True)
        return [(g - through_mean - through_variance) / self.deviation(x)]


class LayerNorm(Module):
    def __init__(self, width: int) -> None:
        self.scale, self.offset = Parameter(np.ones(width)), Parameter(np.zeros(width))

    def forward(self, x: Any) -> Tensor:
        return apply(Normalize(), x) * self.scale + self.offset


class SwapAxes:
    def __init__(self, a: int, b: int) -> None:
        self.a, self.b = a, b

    def forward(self, x: Array) -> Any:
        return x.swapaxes(self.a, self.b)

    def backward(self, g: Array, out: Array, x: Array) -> list[Array]:
        return [g.swapaxes(self.a, self.b)]


def swap_axes(x: Any, a: int, b: int) -> Tensor:
    return apply(SwapAxes(a, b), x)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """[batch, positions, width] to [batch, heads, positions, width / heads]."""
    batch, positions, width = x.data.shape
    return swap_axes(reshape(x, (batch, positions, heads, width // heads)), 1, 2)


def join_heads(x: Tensor) -> Tensor:
    batch, heads, positions, width = x.data.shape
    return reshape(swap_axes(x, 1, 2), (batch, positions, heads * width))


def attention_weights(q: Tensor, k: Tensor) -> Tensor:
    """Scaled and causal, from two of [..., positions, width] to [..., positions, positions]."""
    positions, width = q.data.shape[-2:]
    scores = q @ swap_axes(k, -1, -2) / np.sqrt(width)
    mask = np.where(np.tri(positions), 0, -1e9)
    return softmax(scores + mask)


class SelfAttention(Module):
    def __init__(self, width: int, heads: int) -> None:
        self.heads = heads
        self.query, self.key, self.value, self.out = (Linear(width, width) for _ in range(4))

    def forward(self, x: Tensor) -> Any:
        q, k, v = (split_heads(part(x), self.heads) for part in (self.query, self.key, self.value))
        return self.out(join_heads(attention_weights(q, k) @ v))


class Block(Module):
    def __init__(self, width: int, heads: int) -> None:
        self.norm1, self.attention = LayerNorm(width), SelfAttention(width, heads)
        self.norm2 = LayerNorm(width)
        self.mlp = Sequential(Linear(width, 4 * width), relu, Linear(4 * width, width))

    def forward(self, x: Tensor) -> Any:
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class GPT(Module):
    """From ids [batch, positions] to the logits of each next token, [batch, positions, tokens]."""

    def __init__(self, tokens: int, context: int, width: int, heads: int, blocks: int) -> None:
        self.tokens, self.positions = Embedding(tokens, width), Embedding(context, width)
        self.blocks = [Block(width, heads) for _ in range(blocks)]
        self.norm, self.out = LayerNorm(width), Linear(width, tokens)

    def forward(self, ids: Array) -> Any:
        x = self.tokens(ids) + self.positions(np.arange(ids.shape[1]))
        for block in self.blocks:
            x = block(x)
        return self.out(self.norm(x))


def generate(
    model: Callable[[Array], Any], ids: Sequence[int], count: int, context: int, temperature: float
) -> list[int]:
    """The ids, and `count` more. The model reads the last `context` of them each time."""
    text = list(ids)
    for _ in range(count):
        logits = model(np.array([text[-context:]])).data[0, -1]
        probabilities = np.exp(log_softmax(logits / temperature))
        text.append(int(np.random.choice(len(probabilities), p=probabilities)))
    return text
