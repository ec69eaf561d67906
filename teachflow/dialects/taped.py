"""How do TensorFlow's and MindSpore's variables differ from a Parameter? They keep no history."""

from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow_kernels.arrays import Array


class Taped(Variable):
    """A value that lasts, for dialects in which only a tape records what is computed from it."""

    persistent = True

    def bind(self, tensor: Tensor) -> None:
        spec = self.spec  # a trace may know less of the new value's shape
        if tensor.array is None and tensor.variable is None:
            tensor.variable = self
        super().bind(tensor)
        self.shape, self.dtype = spec

    def store(self, array: Array) -> None:
        value = self.value = Tensor.holding(array)
        value.name, value.role, value.variable = self.name, self.role, self
