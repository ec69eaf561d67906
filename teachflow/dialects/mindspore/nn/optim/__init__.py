"""`mindspore.nn.optim`: one file for each optimizer. Start with `optimizer.py`."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.optim.ada_grad import Adagrad
from teachflow.dialects.mindspore.nn.optim.adam import Adam, AdamWeightDecay
from teachflow.dialects.mindspore.nn.optim.momentum import Momentum
from teachflow.dialects.mindspore.nn.optim.optimizer import Optimizer
from teachflow.dialects.mindspore.nn.optim.rmsprop import RMSProp
from teachflow.dialects.mindspore.nn.optim.sgd import SGD

__all__ = ["SGD", "Adagrad", "Adam", "AdamWeightDecay", "Momentum", "Optimizer", "RMSProp"]
publish(globals())
