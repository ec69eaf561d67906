"""The dygraph Layer, which keeps its parameters and computes when called, and its containers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any
from weakref import WeakSet

from teachflow.core.errors import UsageError
from teachflow.core.grouping import within
from teachflow.core.history import tracking
from teachflow.core.journal import change
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._builder import Builder
from teachflow.dialects.paddle.fluid._eager import restore
from teachflow.dialects.paddle.fluid._variable import Parameter, Variable
from teachflow.dialects.paddle.fluid.dygraph.base import require_dygraph
from teachflow.dialects.paddle.fluid.initializer import Initializer
from teachflow.graphs.nests import leaves
from teachflow.nn.tree import Row, Tree, joined

_WORD_STARTS = r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])"  # VGGNet is vgg_net


class Layer(Tree):
    """Subclass it and write `forward`. Parameters and Layers kept as attributes are its parts."""

    _weight_type = Parameter
    _was_switched = False  # until then it takes the mode of the Layer that calls it

    def __init__(self, name_scope: str | None = None, dtype: Any = "float32") -> None:
        require_dygraph(type(self).__name__)
        snake_case = re.sub(_WORD_STARTS, "_", type(self).__name__).lower()
        self._full_name = unique_name.generate(name_scope or snake_case)
        self._dtype, self._tree_path = dtype, self._full_name

    def forward(self, *inputs: Any, **keywords: Any) -> Any:
        raise UsageError(f"{type(self).__name__} has no forward.", "Write forward(self, x).")

    def __call__(self, *inputs: Any, **keywords: Any) -> Any:
        self.full_name()  # which refuses a Layer that was not set up
        around = _program._defaults()
        testing = not self.training or (bool(around.testing) and not self._was_switched)
        only_predicts = (
            around.testing is None
            and self in around.evaluated.layers
            and all(x.stop_gradient for x in leaves([inputs, keywords]) if isinstance(x, Variable))
        )
        history = tracking(False) if only_predicts else nullcontext()
        with _program.switched(testing=testing), history:
            return self._call_as_layer(self.forward, inputs, keywords)

    def full_name(self) -> str:
        if "_full_name" not in vars(self):
            raise UsageError(
                f"{type(self).__name__} was not set up as a Layer.",
                "Call super().__init__() first in its __init__.",
            )
        return self._full_name

    def create_parameter(
        self,
        shape: Sequence[int],
        attr: Any = None,
        dtype: Any = "float32",
        is_bias: bool = False,
        default_initializer: Initializer | None = None,
    ) -> Any:
        """A new parameter, or None if `attr` is False. Keep it as an attribute."""
        if attr is False:
            return None
        return self._builder().parameter(attr, shape, dtype, default_initializer, is_bias)

    def _named_in_views(self) -> Any:
        return within(layer=self._full_name)

    def _builder(self) -> Builder:
        return Builder(self.full_name(), self.full_name())

    def add_sublayer(self, name: str, sublayer: Layer) -> Layer:
        setattr(self, name, sublayer)
        return sublayer

    def add_parameter(self, name: str, parameter: Parameter) -> Parameter:
        setattr(self, name, parameter)
        return parameter

    def named_sublayers(
        self, prefix: str = "", include_sublayers: bool = True, include_self: bool = False
    ) -> Iterator[tuple[str, Layer]]:
        tree = list(self._walk_modules(prefix))
        return iter(tree[0 if include_self else 1 : None if include_sublayers else 1])

    def sublayers(self, include_sublayers: bool = True) -> list[Layer]:
        found = self.named_sublayers() if include_sublayers else self._named_children()
        return list(dict.fromkeys(layer for _, layer in found))

    def named_parameters(
        self, prefix: str = "", include_sublayers: bool = True
    ) -> Iterator[tuple[str, Any]]:
        for path, layer in self.named_sublayers(prefix, include_sublayers, include_self=True):
            for name, parameter in layer._own_weights():
                yield joined(path, name), parameter

    def parameters(self, include_sublayers: bool = True) -> list[Any]:
        """Each parameter once, even if two sublayers share it."""
        return [parameter for _, parameter in self._walk_weights(deep=include_sublayers)]

    def train(self) -> None:
        change(_program._defaults().evaluated, layers=WeakSet())
        self._set_training(True)

    def eval(self) -> None:
        """Act as in testing. Until a train(), a call on plain data keeps nothing for gradients."""
        evaluated = _program._defaults().evaluated
        change(evaluated, layers=evaluated.layers | [self, *self.sublayers()])
        self._set_training(False)

    def _set_training(self, training: bool) -> None:
        for layer in (self, *self.sublayers()):
            change(layer, training=training, _was_switched=True)

    def clear_gradients(self) -> None:
        for parameter in self.parameters():
            parameter.clear_gradient()

    def state_dict(self, include_sublayers: bool = True) -> dict[str, Any]:
        """The parameters by their paths, such as `head.weight`."""
        return dict(self.named_parameters("", include_sublayers))

    def set_dict(
        self,
        stat_dict: Mapping[str, Any],
        include_sublayers: bool = True,
        use_structured_name: bool = True,
    ) -> None:
        """Take every parameter's value from the dict or, if one does not fit, none."""
        found = self.state_dict(include_sublayers)
        restore(found if use_structured_name else {p.name: p for p in found.values()}, stat_dict)

    load_dict = set_dict


class LayerList(Row, Layer):
    """Layers in a list. Those in a plain Python list would not count as parts."""

    def __init__(self, sublayers: Iterable[Layer] | None = None) -> None:
        super().__init__()
        self._fill(sublayers or ())

    def __getitem__(self, key: Any) -> Any:
        return (
            dict(self._named_children())[key] if isinstance(key, str) else super().__getitem__(key)
        )


class Sequential(LayerList):
    """Layers, or (name, layer) pairs, each applied to the result of the one before."""

    def __init__(self, *layers: Any) -> None:
        pairs = [x if isinstance(x, tuple) else (str(i), x) for i, x in enumerate(layers)]
        super().__init__(dict(pairs))

    def forward(self, input: Any) -> Any:
        return self._chain(input)
