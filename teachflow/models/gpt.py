"""GPT, a transformer that predicts each token from the ones before it. Its design is GPT-2's.

>>> model = GPT(vocabulary_size=50, context=8, width=16, heads=2, blocks=2)
>>> model([[3, 1, 4]]).shape  # at each position, a logit for every token that might come next
(1, 3, 50)
>>> len(model.generate([3, 1, 4], count=5))
5
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any, Self

import numpy as np

from teachflow import nn, ops
from teachflow.core.arguments import brief, flag, non_negative, whole_number
from teachflow.core.errors import (
    OutOfRangeError,
    ShapeError,
    UnsupportedName,
    UsageError,
    WrongTypeError,
    shape_text,
)
from teachflow.core.grouping import operator
from teachflow.core.tensor import Tensor
from teachflow.files.reading import AnyPath
from teachflow.models import pretrained
from teachflow.nn.attention import head_width, join_heads, split_heads
from teachflow.nn.module import as_input
from teachflow.ops.attending import attention_weights
from teachflow.ops.dynamic import size_along
from teachflow.ops.layers import linear
from teachflow.ops.shapes import differ
from teachflow.text.generating import draw
from teachflow.text.subwords import Tokenizer
from teachflow.training.fitting import in_mode
from teachflow.training.gradients import no_grad

Cache = dict[str, Tensor]  # one block's keys and values so far, [batch, heads, time, head width]


class SelfAttention(nn.Module):
    """Each position gathers from itself and the earlier ones, in several heads at once."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        self.heads = heads
        self.heads_off: tuple[int, ...] = ()
        self.qkv = nn.Linear(width, 3 * width)
        self.dropout = nn.Dropout(dropout)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor, cache: Cache | None = None) -> Any:
        q, k, v = (split_heads(part, self.heads) for part in ops.split(self.qkv(x), 3, axis=-1))
        is_causal = not cache  # once there is a cache, x is the newest position, which sees all
        if cache:
            k = ops.concat([cache["keys"], k], axis=2)
            v = ops.concat([cache["values"], v], axis=2)
        if cache is not None:
            cache.update(keys=k, values=v)
        with operator("attention"):  # `ops.attention`, with dropout between its two halves
            heads = self.dropout(attention_weights(q, k, causal=is_causal)) @ v
        for head in self.heads_off:
            heads = ops.where(ops.arange(self.heads)[:, None, None] == head, 0, heads)
        return self.out(join_heads(heads))


class Block(nn.Module):
    """Attention moves information between positions, and then the MLP works on each one alone."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        self.norm1 = nn.LayerNorm(width)
        self.attention = SelfAttention(width, heads, dropout)
        self.norm2 = nn.LayerNorm(width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, cache: Cache | None = None) -> Any:
        x = x + self.dropout(self.attention(self.norm1(x), cache))
        return x + self.dropout(self.mlp(self.norm2(x)))


class GPT(nn.Module):
    """From ids [batch, time] to the logits of each next token, [batch, time, vocabulary_size].

    It reads at most `context` tokens. Each is a vector of `width` numbers, which passes through
    `blocks` blocks with `heads` heads of attention each.
    """

    _tokenizer: Tokenizer | None = None

    def __init__(
        self,
        vocabulary_size: int,
        context: int,
        width: int,
        heads: int,
        blocks: int,
        dropout: float = 0.0,
    ) -> None:
        self.vocabulary_size = whole_number("vocabulary_size", vocabulary_size)
        self.context = whole_number("context", context)
        head_width(whole_number("width", width), whole_number("heads", heads))
        self.width, self.heads = width, heads
        self.tokens = nn.Embedding(vocabulary_size, width)
        self.positions = nn.Embedding(context, width)
        self.dropout = nn.Dropout(dropout)
        self.blocks = nn.ModuleList(
            Block(width, heads, dropout) for _ in range(whole_number("blocks", blocks))
        )
        self.norm = nn.LayerNorm(width)
        for name, parameter in self.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(parameter)
            elif name.endswith(("out.weight", "mlp.2.weight")):  # all their results add up in x
                nn.init.normal_(parameter, std=0.02 / math.sqrt(2 * blocks))
            elif parameter.ndim == 2:
                nn.init.normal_(parameter, std=0.02)

    def forward(self, ids: Any) -> Tensor:
        return self._logits(self._features(as_input(ids)))

    def _features(self, ids: Tensor, caches: Sequence[Cache] = ()) -> Any:
        if ids.ndim != 2:
            raise ShapeError(
                f"GPT takes ids of shape [batch, time], not {shape_text(ids.shape)}.",
                "For one sequence, pass [ids].",
            )
        self._check_length(ids.shape[1] or 0)
        start = size_along(caches[0]["keys"], 2) if any(caches) else 0
        positions = ops.arange(start, start + size_along(ids, 1))
        x = self.dropout(self.tokens(ids) + self.positions(positions))
        for block, cache in zip_longest(self.blocks, caches):
            x = block(x, cache)
        return self.norm(x)

    def _logits(self, features: Tensor) -> Tensor:
        """The embeddings are tied: the table that turns tokens into vectors also scores them."""
        return linear(features, self.tokens.weight)

    @staticmethod
    def loss(logits: Any, targets: Any) -> Any:
        """The mean cross-entropy, for targets [batch, time]. Those that are −100 do not count."""
        targets = as_input(targets)
        if targets.ndim != 2 or any(map(differ, logits.shape, targets.shape)):
            raise ShapeError(
                f"The logits are {shape_text(logits.shape)}, but the targets "
                f"{shape_text(targets.shape)}.",
                "Give the next id for each position: x is ids[:, :-1], and y is ids[:, 1:].",
            )
        return nn.CrossEntropyLoss()(logits.reshape(-1, logits.shape[-1]), targets.reshape(-1))

    # Writing text

    def generate(
        self,
        ids: Sequence[int],
        count: int,
        temperature: float = 1.0,
        top_k: int | None = None,
        cache: bool = True,
    ) -> list[int]:
        """The ids of `count` more tokens, each drawn from softmax(logits / temperature).

        Temperature 0 always takes the likeliest, and `top_k` draws among only so many. The `cache`
        keeps the keys and values of earlier tokens, so that a step reads only the newest. Once the
        text outgrows the context, each step reads its last `context` tokens.
        """
        text, temperature = self._prompt(ids), non_negative("temperature", temperature)
        top_k = None if top_k is None else whole_number("top_k", top_k)
        cache = flag("cache", cache)
        caches: list[Cache] = [{} for _ in self.blocks]
        with in_mode(self, training=False), no_grad():
            for _ in range(whole_number("count", count, least=0)):
                # Past the context, every token moves to another position at each step.
                if cache and all(caches) and len(text) <= self.context:
                    unread = text[-1:]
                else:
                    unread, caches = text[-self.context :], [{} for _ in self.blocks]
                text.append(_draw(self._next_logits(unread, caches), temperature, top_k))
        return text[len(ids) :]

    def next_word(self, ids: Sequence[int]) -> Any:
        """Each token's probability of coming next, as `text.beam_search` wants them."""
        with in_mode(self, training=False), no_grad():
            return ops.softmax(self._next_logits(self._prompt(ids))).numpy()

    def _next_logits(self, ids: list[int], caches: Sequence[Cache] = ()) -> Any:
        logits = self._logits(self._features(Tensor([ids]), caches)[0, -1]).numpy()
        if not np.isfinite(logits).all():
            raise UsageError("The logits are not finite.", "Train again at a lower learning rate.")
        return logits.astype("float64")

    def _prompt(self, ids: Any) -> list[int]:
        prompt = ids.tolist() if hasattr(ids, "tolist") else ids
        if not isinstance(prompt, Sequence) or not prompt or isinstance(prompt[0], Sequence):
            raise WrongTypeError(
                f"The prompt must be a list of one or more ids, not {brief(ids)}.",
                "For text, pass tokenizer.encode(text) or vocabulary.encode(text). "
                "Of a batch, pass one row: ids[0].",
            )
        self._check_length(len(prompt))
        return [whole_number("An id", number, least=0) for number in prompt]

    def _check_length(self, length: int) -> None:
        if length > self.context:
            raise ShapeError(
                f"The text has {length:,} tokens, but this model's context is {self.context:,}.",
                f"Keep the last ones: ids[-{self.context}:], or in a batch "
                f"ids[:, -{self.context}:]. In a search, lower max_words.",
            )

    # Looking inside

    @contextmanager
    def without_head(self, block: int, head: int) -> Iterator[None]:
        """Inside `with model.without_head(0, 1):`, head 1 of block 0 gives zeros."""
        block, head = whole_number("block", block, least=0), whole_number("head", head, least=0)
        if block >= len(self.blocks) or head >= self.heads:
            raise OutOfRangeError(
                f"There is no head {head} in block {block}.",
                f"The blocks are 0 to {len(self.blocks) - 1}, and the heads 0 to {self.heads - 1}.",
            )
        attention = self.blocks[block].attention
        before, attention.heads_off = attention.heads_off, (*attention.heads_off, head)
        try:
            yield
        finally:
            attention.heads_off = before

    # GPT-2

    @classmethod
    def from_pretrained(cls, name_or_folder: AnyPath) -> Self:
        """GPT-2 in testing mode, from a folder or by a name such as "distilbert/distilgpt2"."""
        model: Self = pretrained.load(cls, name_or_folder)
        return model.eval()

    @property
    def tokenizer(self) -> Tokenizer:
        if self._tokenizer is None:
            raise UnsupportedName(
                "This GPT has no tokenizer.",
                "from_pretrained loads one if tokenizer.json lies beside the weights.",
            )
        return self._tokenizer

    @tokenizer.setter
    def tokenizer(self, tokenizer: Tokenizer | None) -> None:
        self._tokenizer = tokenizer


def _draw(logits: Any, temperature: float, top_k: int | None) -> int:
    if temperature == 0:
        return int(logits.argmax())
    ids = np.arange(len(logits)) if top_k is None else np.argsort(-logits, kind="stable")[:top_k]
    return int(ids[draw(np.exp(logits[ids] - logits.max()), temperature)])
