"""What goes in and out of a Fluid program: batches of samples, and saved models."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._data_loader import DataLoader
from teachflow.dialects.paddle.fluid.saving.inference import (
    load_inference_model,
    save_inference_model,
)
from teachflow.dialects.paddle.fluid.saving.state import load, save
from teachflow.dialects.paddle.fluid.saving.variables import (
    is_parameter,
    is_persistable,
    load_params,
    load_persistables,
    load_vars,
    save_params,
    save_persistables,
    save_vars,
)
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
    "DataLoader", "batch", "buffered", "cache", "chain", "compose", "firstn", "is_parameter",
    "is_persistable", "load", "load_inference_model", "load_params", "load_persistables",
    "load_vars", "map_readers", "save", "save_inference_model", "save_params", "save_persistables",
    "save_vars", "shuffle", "xmap_readers",
]  # fmt: skip
publish(globals())
