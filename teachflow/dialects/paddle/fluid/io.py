"""What goes in and out of a Fluid program: batches of samples, and saved models."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._data_loader import DataLoader
from teachflow.dialects.paddle.reader import (
    batch,
    buffered,
    cache,
    chain,
    compose,
    firstn,
    map_readers,
    shuffle,
    xmap_readers,
)

__all__ = [
    "DataLoader", "batch", "buffered", "cache", "chain", "compose", "firstn", "map_readers",
    "shuffle", "xmap_readers",
]  # fmt: skip
publish(globals())
