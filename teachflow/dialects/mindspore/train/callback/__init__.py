"""mindspore.train.callback: what a Model tells of each step. Start with `_base.py`."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.train.callback._base import Callback, RunContext
from teachflow.dialects.mindspore.train.callback._checkpoints import (
    CheckpointConfig,
    ModelCheckpoint,
)
from teachflow.dialects.mindspore.train.callback._collector import SummaryCollector
from teachflow.dialects.mindspore.train.callback._monitors import (
    EarlyStopping,
    LossMonitor,
    TimeMonitor,
)

__all__ = [
    "Callback", "CheckpointConfig", "EarlyStopping", "LossMonitor", "ModelCheckpoint", "RunContext",
    "SummaryCollector", "TimeMonitor",
]  # fmt: skip
publish(globals())
