"""The plain data of the attention view, and how much of it a page can hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from teachflow_widgets.numbers import Array

MOST_WORDS, MOST_SAMPLES, MOST_LAYERS = 64, 8, 48
MOST_WEIGHTS = 600_000  # GPT-2's 144 heads on 64 words
MOST_FEATURES = 600_000  # numbers in queries and keys: the same heads on 32 words
TEMPERATURES = [tenths / 10 for tenths in range(1, 21)]


class Match(NamedTuple):
    """A score is query · key × scale, unless a mask or something else then changes it."""

    queries: Array  # [batch, heads, queries, width]
    keys: Array  # [batch, heads, keys, width]
    scale: float


@dataclass(frozen=True)
class Attention:
    """One layer's. Only `weights` need go beyond the samples and queries that a page can hold."""

    name: str
    weights: Array  # [batch, heads, queries, keys]
    scores: Array | None = None  # if each row of weights is the softmax of its row here
    match: Match | None = None
    altered: bool = False  # between the softmax and the values, as by dropout


class Words(NamedTuple):
    """The labels of one sample's rows and columns."""

    queries: tuple[str, ...]
    keys: tuple[str, ...]


class Guess(NamedTuple):
    """The likeliest words after one word."""

    words: Sequence[str]
    logits: Sequence[float]  # less the largest
    totals: Sequence[float]  # of exp(logit / temperature) over all words, at each of TEMPERATURES
    said: int | None  # which of them really came next
