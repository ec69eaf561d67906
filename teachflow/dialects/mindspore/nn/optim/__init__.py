"""`mindspore.nn.optim`: the optimizers. Start with `optimizer.py`."""

import sys

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.optim import _optimizers
from teachflow.dialects.mindspore.nn.optim._optimizers import *  # noqa: F403
from teachflow.dialects.mindspore.nn.optim.optimizer import Optimizer

# MindSpore has a module for each, and programs write `from mindspore.nn.optim.adam import Adam`.
for _name in ("ada_grad", "adam", "momentum", "rmsprop", "sgd"):
    globals()[_name] = sys.modules[f"{__name__}.{_name}"] = _optimizers

__all__ = ["Optimizer"]
__all__ += _optimizers.__all__
publish(globals())
