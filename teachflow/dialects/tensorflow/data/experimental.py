"""The names that older tutorials find under tf.data.experimental."""

from typing import Any

from teachflow.dialects.tensorflow._names import publish

AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY = -1, -1, -2


def cardinality(dataset: Any) -> Any:
    """The same as `dataset.cardinality()`."""
    return dataset.cardinality()


__all__ = ["AUTOTUNE", "INFINITE_CARDINALITY", "UNKNOWN_CARDINALITY", "cardinality"]
publish(globals())
