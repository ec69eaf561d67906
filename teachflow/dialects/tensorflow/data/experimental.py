"""The names that older tutorials find under tf.data.experimental."""

from typing import Any

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.data._dataset import INFINITE_CARDINALITY, UNKNOWN_CARDINALITY
from teachflow.dialects.tensorflow.data._files import CsvDataset

AUTOTUNE = -1


def cardinality(dataset: Any) -> Any:
    """The same as `dataset.cardinality()`."""
    return dataset.cardinality()


__all__ = ["AUTOTUNE", "INFINITE_CARDINALITY", "UNKNOWN_CARDINALITY", "CsvDataset", "cardinality"]
publish(globals())
