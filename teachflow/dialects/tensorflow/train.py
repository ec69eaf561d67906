"""`tf.train`: checkpoints, and the messages of TFRecords."""

from teachflow.dialects.tensorflow._checkpoints import (
    Checkpoint,
    CheckpointManager,
    latest_checkpoint,
)
from teachflow.dialects.tensorflow._examples import (
    BytesList,
    Example,
    Feature,
    Features,
    FloatList,
    Int64List,
)
from teachflow.dialects.tensorflow._names import publish

__all__ = [
    "BytesList", "Checkpoint", "CheckpointManager", "Example", "Feature", "Features", "FloatList",
    "Int64List", "latest_checkpoint",
]  # fmt: skip
publish(globals())
