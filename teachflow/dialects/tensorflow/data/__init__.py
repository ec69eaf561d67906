"""tf.data: input pipelines, on the stages of `teachflow/data`. Start with `_dataset.py`."""

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.data import experimental
from teachflow.dialects.tensorflow.data._dataset import Dataset
from teachflow.dialects.tensorflow.data._files import TextLineDataset, TFRecordDataset
from teachflow.dialects.tensorflow.data._specs import DatasetSpec
from teachflow.dialects.tensorflow.data.experimental import (
    AUTOTUNE,
    INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY,
)

__all__ = [
    "AUTOTUNE", "INFINITE_CARDINALITY", "UNKNOWN_CARDINALITY", "Dataset", "DatasetSpec",
    "TFRecordDataset", "TextLineDataset", "experimental",
]  # fmt: skip
publish(globals())
