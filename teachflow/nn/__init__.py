"""Layers and losses, with the names, arguments and weights of `torch.nn`. Start with `module.py`.

module.py, containers.py    Module, and the Modules that hold others
layer.py                    what the ready-made layers share. Each family of them has a file
init.py                     first values for a parameter
tree.py, state.py, initializers.py, recurrence.py    what every dialect's layers stand on too
"""

from typing import TYPE_CHECKING

from teachflow.core.errors import UnsupportedName, suggestion
from teachflow.core.variable import Parameter
from teachflow.nn import init
from teachflow.nn.activations import (
    ELU,
    GELU,
    Dropout,
    Dropout2d,
    LeakyReLU,
    LogSoftmax,
    ReLU,
    ReLU6,
    Sigmoid,
    SiLU,
    Softmax,
    Softplus,
    Tanh,
)
from teachflow.nn.attention import MultiheadAttention, TransformerEncoder, TransformerEncoderLayer
from teachflow.nn.containers import ModuleDict, ModuleList, ParameterList, Sequential
from teachflow.nn.convolution import Conv1d, Conv2d, ConvTranspose2d
from teachflow.nn.linear import Embedding, Linear
from teachflow.nn.losses import (
    BCELoss,
    BCEWithLogitsLoss,
    CrossEntropyLoss,
    L1Loss,
    MSELoss,
    NLLLoss,
    SmoothL1Loss,
)
from teachflow.nn.module import Module
from teachflow.nn.normalization import BatchNorm1d, BatchNorm2d, LayerNorm
from teachflow.nn.pooling import AdaptiveAvgPool2d, AvgPool2d, MaxPool1d, MaxPool2d
from teachflow.nn.recurrent import GRU, LSTM, RNN, GRUCell, LSTMCell, RNNCell
from teachflow.nn.reshaping import Flatten, Identity, Unflatten

__all__ = [
    "ELU", "GELU", "GRU", "LSTM", "RNN", "AdaptiveAvgPool2d", "AvgPool2d", "BCELoss",
    "BCEWithLogitsLoss", "BatchNorm1d", "BatchNorm2d", "Conv1d", "Conv2d", "ConvTranspose2d",
    "CrossEntropyLoss", "Dropout", "Dropout2d", "Embedding", "Flatten", "GRUCell", "Identity",
    "L1Loss", "LSTMCell", "LayerNorm", "LeakyReLU", "Linear", "LogSoftmax", "MSELoss", "MaxPool1d",
    "MaxPool2d", "Module", "ModuleDict", "ModuleList", "MultiheadAttention", "NLLLoss", "Parameter",
    "ParameterList", "RNNCell", "ReLU", "ReLU6", "Sequential", "SiLU", "Sigmoid", "SmoothL1Loss",
    "Softmax", "Softplus", "Tanh", "TransformerEncoder", "TransformerEncoderLayer", "Unflatten",
    "init",
]  # fmt: skip

_ELSEWHERE = {
    "functional": "Its functions are in teachflow.ops, such as ops.relu and ops.softmax.",
    "Dense": "Write nn.Linear(in_features, out_features).",
    "utils": "To clip gradients, give the optimizer clip_norm=.",
}

if not TYPE_CHECKING:  # mypy would take it for a promise that every name exists

    def __getattr__(name: str) -> object:
        fix = _ELSEWHERE.get(name) or suggestion(name, __all__)
        raise UnsupportedName(f"teachflow.nn has no {name!r}.", fix)
