"""The core Variable inside TensorFlow's and MindSpore's variables, which keeps no history."""

from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable


class Taped(Variable):
    """A value that lasts, for dialects in which only a tape records what is computed from it."""

    persistent = True
    keeps_history = False

    def bind(self, tensor: Tensor) -> None:
        spec = self.spec  # a trace may know less of the new value's shape
        if tensor.array is None and tensor.variable is None:
            tensor.variable = self
        super().bind(tensor)
        self.shape, self.dtype = spec
