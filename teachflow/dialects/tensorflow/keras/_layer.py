"""`keras.layers.Layer`: what happens in a call. It makes its weights when it first sees an input.

`_holder.py` has what it keeps between calls.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY
from itertools import count
from typing import Any, ClassVar

import numpy as np

from teachflow import ops
from teachflow.core.arguments import refuse_wrong_arguments
from teachflow.core.errors import (
    ShapeError,
    TeachflowError,
    UnsupportedName,
    UsageError,
    WrongTypeError,
)
from teachflow.core.mode import Stack
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._tensor import Tensor, TensorLike, is_tensor, unwrap, wrap
from teachflow.dialects.tensorflow._variable import on_creation
from teachflow.dialects.tensorflow.keras._holder import Holder, Record
from teachflow.dialects.tensorflow.keras._settings import auto_name, dtype_name
from teachflow.dialects.tensorflow.keras._shapes import (
    flat_shapes,
    shapes_of,
    symbols_for,
)
from teachflow.dialects.tensorflow.keras._symbolic import (
    Node,
    alone,
    aside,
    sketch,
    sketches,
    symbols_in,
)
from teachflow.dialects.tensorflow.keras._tensors import floatx, mask_of, on_core, to_tensors
from teachflow.dialects.tensorflow.keras._weights import allowances
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.recompiling import rewritten
from teachflow.nn.instances import is_ours
from teachflow.ops.dynamic import size_along

# For each layer that is being called: the number of the outermost call, and whether it trains.
_calls: Stack[tuple[int, Any]] = Stack("keras_calls")
_numbers = count(1)


class Layer(Holder):
    """The base of your own. Make weights in `build(input_shape)`, and compute in `call(x)`."""

    _: KW_ONLY
    name: Any = None
    activity_regularizer: Any = None
    autocast: bool = True

    _takes: ClassVar[str] = ""  # the axes of its input, if they are fixed
    _needs_floats: ClassVar[bool] = False
    supports_masking = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "build" in vars(cls):
            cls.build = _as_build(vars(cls)["build"])  # type: ignore[method-assign]
        cls.supports_masking |= "compute_mask" in vars(cls)

    def __init__(
        self, *args: Any, trainable: bool = True, dtype: Any = None, **kwargs: Any
    ) -> None:
        if args and isinstance(args[0], TensorLike):
            raise WrongTypeError(
                f"{type(self).__name__} is a class, so it takes settings, and not yet tensors.",
                f"Make a layer, then call that: {type(self).__name__}(...)(x).",
            )
        self._record = Record(declared=self._declared(kwargs), starts=kwargs.pop("weights", None))
        self._trainable, self._dtype = bool(trainable), dtype_name(dtype or floatx())
        super().__init__(
            *args, **kwargs | {"name": kwargs.get("name") or auto_name(type(self).__name__)}
        )
        if not isinstance(self.name, str) or "/" in self.name:
            raise UsageError(f"A layer's name is a string with no /, not {self.name!r:.40}.")

    def _declared(self, kwargs: dict[str, Any]) -> Any:
        """Takes out Keras 2's ways for a first layer to give the model's input shape."""
        names = {"input_shape", "batch_input_shape", "input_dim", "input_length", "batch_size"}
        given = {name: kwargs.pop(name, None) for name in names - self._settings.keys()}
        sizes = [given[name] for name in ("input_length", "input_dim") if given.get(name)]
        shape = given["input_shape"] if given["input_shape"] is not None else sizes or None
        if shape is None:
            return given["batch_input_shape"]
        return given.get("batch_size"), *TensorShape(shape)

    # What a subclass writes

    def build(self, input_shape: Any) -> None:
        self.built = True

    def call(self, *args: Any, **kwargs: Any) -> Any:
        raise UsageError(f"{type(self).__name__} has no call method.", "Write def call(self, x).")

    def compute_mask(self, inputs: Any, previous_mask: Any = None) -> Any:
        return previous_mask

    def compute_output_shape(self, input_shape: Any) -> Any:
        return shapes_of(sketch(self, symbols_for(input_shape, self._input_dtype)))

    def add_loss(self, loss: Any) -> None:
        """Add to the loss of the call that is under way."""
        if symbols_in(loss) or not _calls.get():
            raise UsageError(
                "add_loss works only inside a layer's call.",
                "Compute this loss in a layer of your own, or in the model's train_step.",
            )
        self._record.losses += (
            []
            if sketches.get()
            else [x if is_tensor(x) else wrap(unwrap(x, self.dtype)) for x in leaves(loss)]
        )

    # Being called

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if "_record" not in vars(self):
            fix = "Start its __init__ with super().__init__()."
            raise UsageError(f"{type(self).__name__} has not been set up as a layer.", fix)
        if not args and (first := next(iter(_parameters(type(self).call)), "")) in kwargs:
            args = (kwargs.pop(first),)
        if not symbols_in([args, kwargs]):
            return self._call_as_layer(self._run, args, kwargs)
        try:
            outputs = sketch(lambda a, k: self._call_as_layer(self._run, a, k), args, kwargs)
        except TeachflowError:
            if not self.built or (shape := self._declared_output(shapes_of(args[0]))) is None:
                raise
            outputs = symbols_for(shape, self.dtype)
        return Node(self, args, kwargs, outputs).outputs

    def _declared_output(self, input_shape: Any) -> Any:
        is_own = not is_ours(type(self).compute_output_shape)
        return self.compute_output_shape(input_shape) if is_own else None

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        for allow in allowances.get():
            allow(0)
        names, record = _parameters(type(self).call), self._record
        args = (*map(self._converted, args[:1]), *map(self._as_tensor, args[1:]))
        kwargs = {name: self._as_tensor(x) for name, x in kwargs.items()}
        given = dict(zip(names, args)) | kwargs
        if not self.built:
            self._build_for(args[0] if args else None, given)
        number, training = _calls.innermost((0, None))
        number = number or next(_numbers)
        training = training if given.get("training") is None else given["training"]
        if record.call != number:
            record.call, record.losses = number, []
        mask = given.get("mask")
        mask = map_structure(mask_of, args[0]) if mask is None and args else mask
        implied = {"training": training, "mask": mask if leaves(mask) else None}
        implied |= {f"{name}_mask": mask_of(x) for name, x in given.items()}
        kwargs = {k: x for k, x in kwargs.items() if k in names or k not in ("training", "mask")}
        for name, value in implied.items():
            if name in names[len(args) :] and value is not None and kwargs.get(name) is None:
                kwargs[name] = value
        with _calls.pushed((number, training)):
            outputs = self._call(*args, **kwargs)
            for y in leaves(outputs) if self.activity_regularizer else ():
                size = ops.cast(size_along(unwrap(y), 0), y._core.dtype)
                self.add_loss(self.activity_regularizer(y) / wrap(size))
        if self.supports_masking and args:
            masks = leaves(self.compute_mask(args[0], mask), exact=True)
            for y, own in zip(leaves(outputs), masks):
                if own is not None and mask_of(y) is None:
                    vars(y)["_keras_mask"] = own
        if record.shapes is None:
            record.shapes = shapes_of(args[:1]), shapes_of(outputs)
        return outputs

    def _call(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return rewritten(self.call)(*args, **kwargs)
        except TypeError as error:
            refuse_wrong_arguments(error, self.call, f"{type(self).__name__}.call")
            raise

    @property
    def _floats(self) -> str | None:
        """The dtype that floats are cast to, if any."""
        return self.dtype if self.autocast and "float" in self.dtype else None

    def _as_tensor(self, x: Any) -> Any:
        return to_tensors(x, self._floats) if isinstance(x, np.ndarray) else x

    def _converted(self, inputs: Any) -> Any:
        """As tensors whose floats are of the layer's dtype. Their shape is checked too."""
        floating = self._floats

        def cast(x: Any) -> Any:
            kinds = "fiub" if self._needs_floats else "f"
            if not (floating and isinstance(x, Tensor) and x._core.dtype.kind in kinds):
                return x
            if x.dtype == floating:
                return x
            vars(y := ops.cast(x, floating))["_keras_mask"] = mask_of(x)
            return y

        inputs = map_structure(cast, to_tensors(inputs, floating))
        if self._takes:
            self._check_input(inputs)
        return inputs

    def _check_input(self, x: Any) -> None:
        axes = self._takes.split(", ")
        if not isinstance(x, TensorLike):
            fix = "Give it one tensor. To join several, use a layer such as Concatenate."
            raise UsageError(f"{type(self).__name__} cannot take a {type(x).__name__}.", fix)
        shape, made_for = tuple(x.shape), self._record.built_for.get("input_shape")
        if len(shape) < len(axes) or (len(shape) > len(axes) and "..." not in axes[0]):
            raise ShapeError(
                f"{type(self).__name__} takes ({self._takes}), but got the shape {shape}.",
                _FIXES.get(axes[-2], "Keep the batch axis, even for one sample: x[None]."),
            )
        if self._record.weights and made_for and shape[-1] not in (made_for[-1], None):
            raise ShapeError(
                f"This layer's weights are for {made_for[-1]} {axes[-1]}, but it got {shape[-1]}, "
                f"in the shape {shape}.",
                "Give the Input the shape of one sample, x.shape[1:]. A layer keeps the size of "
                "its first input, so data of another size needs another layer.",
            )

    def _build_for(self, inputs: Any, given: dict[str, Any]) -> None:
        names = _parameters(type(self).build)
        if len(names) == 1:
            self._build(shapes_of(inputs))
        else:
            wanted = {f"{name}_shape": x for name, x in given.items() if x is not None}
            self.build(**{name: shapes_of(wanted[name]) for name in names if name in wanted})

    def _build(self, input_shape: Any) -> None:
        self._record.built_for = {"input_shape": input_shape}
        self.build(input_shape)

    @property
    def _input_dtype(self) -> str:
        return self.dtype

    @property
    def input(self) -> Any:
        return alone(self._first_node().inputs or self._first_node().outputs)

    @property
    def output(self) -> Any:
        return self._first_node().outputs

    def __getattr__(self, name: str) -> Any:
        if name in ("input", "output"):
            self._first_node()  # whose refusal says more
        if name in ("input_shape", "output_shape"):
            return shapes_of(getattr(self, name.removesuffix("_shape")))
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @property
    def _kind(self) -> str:
        return type(self).__name__

    def _first_node(self) -> Node:
        if not self._record.nodes:
            fix = "Start the model with keras.Input."
            raise UnsupportedName(f"{self.name} has not been called on a KerasTensor.", fix)
        return self._record.nodes[0]

    # Saving and showing

    def _own_config(self) -> dict[str, Any]:
        config = super()._own_config() | {"trainable": self.trainable, "dtype": self.dtype}
        for name in ("autocast", "activity_regularizer"):
            if config[name] is self._settings[name]:
                del config[name]
        return config

    def _more_config(self) -> dict[str, Any]:
        shapes = self._record.built_for
        if len(shapes) > 1:
            return {"build_config": {"shapes_dict": shapes}}
        return {"build_config": {"input_shape": next(iter(shapes.values()))}} if shapes else {}

    def _known_shapes(self) -> Any:
        return self._record.shapes and [list(flat_shapes(shapes)) for shapes in self._record.shapes]

    def _error_title(self) -> str:
        return f"{self.name} ({type(self).__name__})"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} name={self.name}, built={self.built}>"


_FIXES = {
    "width": "Give a batch of pictures. A grey one needs its one channel: x[..., None].",
    "steps": "Give a sequence of vectors. A recurrent layer before it needs return_sequences=True.",
}


class Computing(Layer):
    """One of Keras's own that does arithmetic, so it takes integers as floats."""

    _needs_floats = True


def core_call(call: Callable[..., Any]) -> Callable[..., Any]:
    """For a `call` that works on core Tensors. The views show it as one step."""

    @functools.wraps(call)
    def in_one(self: Layer, *args: Any, **kwargs: Any) -> Any:
        return _on_core(call, type(self).__name__)(self, *args, **kwargs)

    return in_one


_on_core = functools.cache(on_core)


def _as_build(build: Callable[..., None]) -> Callable[..., None]:
    """Weights are made outside any trace, and once."""

    @functools.wraps(build)
    def once(self: Layer, *args: Any, **kwargs: Any) -> None:
        record = self._record
        if record.is_building:  # it is super().build
            return build(self, *args, **kwargs)
        if self.built and is_ours(build) and record.weights:
            return None
        count, record.is_building = len(record.weights), True
        try:
            with aside():
                build(self, *args, **kwargs)
                if record.starts is not None:
                    self.set_weights(record.starts)
        except BaseException:
            del record.weights[count:]
            raise
        finally:
            record.is_building = False
        names = _parameters(type(self).build)
        record.built_for = dict(zip(names if names[1:] else ["input_shape"], args)) | kwargs
        self.built, record.starts = True, None
        for callback in on_creation.get() if record.weights and not sketches.get() else ():
            callback(record.weights[-1])  # a tf.function may make weights only on its first call

    return once


@functools.lru_cache(1024)
def _parameters(function: Any) -> list[str]:
    found = inspect.signature(getattr(function, "python_function", function)).parameters.values()
    return [p.name for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)][1:]
