"""The helper that real Fluid's layers are written with. Programs borrow its activation."""

from typing import Any

from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.dialects.paddle.fluid._builder import Builder
from teachflow.dialects.paddle.fluid._variable import Variable

__all__ = ["LayerHelper"]


class LayerHelper:
    def __init__(self, layer_type: str, **kwargs: Any) -> None:
        self.kwargs, self._layer = kwargs, Builder(layer_type, kwargs.get("name"))

    def append_activation(self, input_var: Variable) -> Variable:
        return self._layer.activate(input_var, self.kwargs.get("act"))

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "LayerHelper", name)


publish(globals())
