"""`keras.utils`: the helpers around a model."""

from typing import Any

import numpy as np

from teachflow.core import session
from teachflow.dialects.tensorflow._function import function
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow.keras._batches import PyDataset, unpack_x_y_sample_weight
from teachflow.dialects.tensorflow.keras._cache import get_file
from teachflow.dialects.tensorflow.keras._folders import *
from teachflow.dialects.tensorflow.keras._settings import forget_names, publish_real
from teachflow.dialects.tensorflow.keras._tensors import floatx
from teachflow.dialects.tensorflow.keras.preprocessing.image import *
from teachflow.dialects.tensorflow.keras.preprocessing.sequence import pad_sequences
from teachflow.dialects.tensorflow.keras.saving import *
from teachflow.graphs.nests import map_structure
from teachflow.training.metrics import class_numbers

Sequence = PyDataset


def to_categorical(x: Any, num_classes: int | None = None, dtype: Any = "float64") -> Any:
    """A one-hot row for each class number."""
    labels = np.asarray(x).astype("int64")
    shape = labels.shape[:-1] if labels.ndim > 1 and labels.shape[-1] == 1 else labels.shape
    classes = num_classes or int(labels.max()) + 1
    rows = np.zeros((labels.size, classes), dtype)
    rows[np.arange(labels.size), class_numbers(labels, classes)] = 1
    return rows.reshape(*shape, classes)


def normalize(x: Any, axis: int = -1, order: int = 2) -> Any:
    """Each vector along the axis, divided by its length."""
    lengths = np.linalg.norm(x, order, axis, keepdims=True)
    return x / np.where(lengths == 0, 1, lengths)


def set_random_seed(seed: int) -> None:
    session.seed(seed)


def clear_session(free_memory: bool = True) -> None:
    """Number the layers' names from the start again."""
    forget_names()


def plot_model(
    model: Any,
    to_file: Any = "model.png",
    show_shapes: bool = False,
    show_dtype: bool = False,
    show_layer_names: bool = False,
    rankdir: str = "TB",
    expand_nested: bool = False,
    dpi: int = 200,
    show_layer_activations: bool = False,
    show_trainable: bool = False,
) -> Any:
    """teachflow's graph of the model, also saved to a file. The other arguments are hints."""
    from teachflow.views.show import show  # which is slow to import

    if model._network:
        specs = map_structure(lambda x: TensorSpec(x.shape, x.dtype), model._network.inputs)
    view = show(function(model), specs) if model._network else show(model)
    if to_file:
        view.save(to_file)
    return view


publish_real(globals())
