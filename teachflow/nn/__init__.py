"""Layers and losses, with the names, arguments and weights of `torch.nn`.

module.py  Module, and the containers
tree.py    what the modules of every dialect share
state.py   loading saved values
"""

from teachflow.core.variable import Parameter
from teachflow.nn.module import Module, ModuleList, ParameterList, Sequential

__all__ = ["Module", "ModuleList", "Parameter", "ParameterList", "Sequential"]
