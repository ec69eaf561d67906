"""Keras 3, as `tf.keras` and as `keras`. Start with `_layer.py`, and then `_training.py`."""

# isort: skip_file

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
from teachflow.dialects.tensorflow.keras._files import VERSION as __version__
from teachflow.dialects.tensorflow.keras._layer import Layer
from teachflow.dialects.tensorflow.keras._settings import publish_real
from teachflow.dialects.tensorflow.keras._symbolic import KerasTensor
from teachflow.dialects.tensorflow.keras.layers._core import Input
from teachflow.dialects.tensorflow.keras.models import Model, Sequential

Initializer, Loss, Metric = initializers.Initializer, losses.Loss, metrics.Metric


def version() -> str:
    return __version__


publish_real(globals())
