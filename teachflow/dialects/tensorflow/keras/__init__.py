"""Keras 3, as `tf.keras` and as `keras`. Start with `_layer.py`, and then `_training.py`."""

# isort: skip_file

import sys

from teachflow.dialects.tensorflow.keras import activations, constraints, initializers, regularizers
from teachflow.dialects.tensorflow.keras import (
    losses,
    metrics,
    optimizers,
    callbacks,
    preprocessing,
)
from teachflow.dialects.tensorflow.keras import layers, models, saving, datasets, utils
from teachflow.dialects.tensorflow.keras import backend, ops, random
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.keras._layout import VERSION as __version__
from teachflow.dialects.tensorflow.keras._layer import Layer
from teachflow.dialects.tensorflow.keras._settings import publish_real
from teachflow.dialects.tensorflow.keras._symbolic import KerasTensor
from teachflow.dialects.tensorflow.keras.layers._core import Input
from teachflow.dialects.tensorflow.keras.models import Model, Sequential

Initializer, Loss, Metric = initializers.Initializer, losses.Loss, metrics.Metric


# Keras 2 had the same things in these modules too.
for _module, _old_names in [
    (layers, "advanced_activations convolutional core embeddings normalization pooling recurrent"),
    (layers, "experimental experimental.preprocessing wrappers"),
    (optimizers, "legacy"),
    (utils, "np_utils vis_utils"),
]:
    vars(_module).setdefault("__path__", [])
    for _name in _old_names.split():
        sys.modules[f"{_module.__name__}.{_name}"] = _module
        setattr(_module, _name.rpartition(".")[2], _module)


def version() -> str:
    return __version__


publish_real(globals())
