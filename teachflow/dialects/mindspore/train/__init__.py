"""`mindspore.train`: the training loop, its callbacks and checkpoints. Start with `model.py`."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.metrics import *
from teachflow.dialects.mindspore.train import (
    callback,
    metrics,
    model,
    quant,
    serialization,
    summary,
)
from teachflow.dialects.mindspore.train.callback import *
from teachflow.dialects.mindspore.train.model import Model
from teachflow.dialects.mindspore.train.serialization import *
from teachflow.dialects.mindspore.train.summary import SummaryRecord

# Whatever is imported above is public, so a new name needs only its import.
publish(globals())
