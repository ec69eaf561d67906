"""The Builder of a layer, which makes its parameters and appends operators from the table.

>>> from teachflow.dialects.paddle import fluid
>>> x, layer = fluid.data("x", [None, 3]), Builder("fc", None)
>>> weight = layer.parameter(None, [3, 2], x.dtype)
>>> y = layer.activate(layer.op("mul", X=x, Y=weight), "relu")
>>> weight.name, y.shape
('fc_0.w_0', (-1, 2))
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from teachflow import ops
from teachflow.core.errors import (
    ShapeError,
    TeachflowError,
    UsageError,
    WrongTypeError,
    explained,
    suggestion,
)
from teachflow.core.grouping import Operator, operator, within
from teachflow.core.tensor import Spec, Tensor, to_shape
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._dtypes import numpy_dtype
from teachflow.dialects.paddle.fluid._eager import EagerParameter, EagerVariable
from teachflow.dialects.paddle.fluid._variable import Parameter, Variable
from teachflow.dialects.paddle.fluid.initializer import Constant, Initializer, Xavier
from teachflow.dialects.paddle.fluid.operators.table import TABLE, Lod
from teachflow.dialects.paddle.fluid.param_attr import to_param_attr

ACTIVATIONS = (
    "abs", "elu", "exp", "gelu", "hard_sigmoid", "hard_swish", "leaky_relu", "relu", "relu6",
    "sigmoid", "softmax", "softplus", "softsign", "sqrt", "square", "swish", "tanh",
)  # fmt: skip


@dataclass
class Description:
    """One use of an operator, as a file stores it."""

    type: str
    inputs: dict[str, list[Variable]]
    outputs: dict[str, list[Variable]]
    attrs: dict[str, Any]


class Builder:
    def __init__(self, kind: str, name: str | None = None) -> None:
        self.kind, self.name = kind, name or unique_name.generate(kind)
        self._has_parameters, self._is_named = False, bool(name)

    def op(self, type: str = "", out: Variable | None = None, **arguments: Any) -> Variable:
        """Append an operator, by default of the layer's own kind, and return its first output.

        Capitalised arguments are its input slots, and the others its attributes.
        """
        outputs = self.ops(type, into={} if out is None else {"Out": out}, **arguments)
        return next(iter(outputs.values()))[0]

    def ops(
        self, type: str = "", into: Mapping[str, Variable] | None = None, **arguments: Any
    ) -> dict[str, list[Variable]]:
        """The same, returning every output slot. Those in `into` overwrite existing variables."""
        existing = into or {}
        with within(layer=self.name) if self._has_parameters else within():
            return append_operator(
                type or self.kind,
                arguments,
                lambda slot, i, spec: existing[slot] if slot in existing else self.temporary(spec),
            )

    def temporary(self, spec: Spec) -> Variable:
        return temporary(f"{self.name}.tmp", spec, self._is_named)

    def parameter(
        self,
        attr: Any,
        shape: Sequence[int],
        dtype: Any,
        default: Initializer | None = None,
        is_bias: bool = False,
    ) -> Parameter:
        """A new parameter, or the one that already has the name in `attr`."""
        self._has_parameters = True
        settings = to_param_attr(attr)
        name = settings.name or unique_name.generate(f"{self.name}.{'b' if is_bias else 'w'}")
        spec = Spec(to_shape(list(shape)), numpy_dtype(dtype))
        if None in spec.shape or 0 in spec.shape:
            raise ShapeError(
                f"The parameter {name!r} needs known sizes above 0, not {list(shape)}.",
                "Only the batch size of the layer's input may be None.",
            )
        shared = None if _program.in_dygraph_mode() else _shared_parameter(name, spec)
        if shared is not None:
            shared.trainable &= settings.trainable
            return shared
        parameter = (EagerParameter if _program.in_dygraph_mode() else Parameter)(name, spec, True)
        parameter.trainable = settings.trainable
        parameter.regularizer = settings.regularizer
        parameter.optimize_attr = {"learning_rate": settings.learning_rate}
        initialize(
            parameter, settings.initializer or default or (Constant() if is_bias else Xavier())
        )
        return parameter

    def add_bias(self, x: Variable, attr: Any, axis: int = 1, size: int | None = None) -> Variable:
        """Add a parameter along `axis`, unless `attr` is False."""
        if attr is False:
            return x
        bias = self.parameter(attr, [size or x.shape[axis]], x.dtype, is_bias=True)
        return self.op("elementwise_add", X=x, Y=bias, axis=axis)

    def activate(self, x: Variable, act: str | None) -> Variable:
        if act is None:
            return x
        if act not in ACTIVATIONS:
            fix = (
                suggestion(str(act), ACTIVATIONS) or f"Use None or one of {', '.join(ACTIVATIONS)}."
            )
            raise UsageError(f"There is no activation {act!r}.", fix)
        return self.op(act, X=x)


def new_variable(name: str, spec: Spec, persistable: bool = False) -> Variable:
    return (EagerVariable if _program.in_dygraph_mode() else Variable)(name, spec, persistable)


def temporary(stem: str, spec: Spec, is_named: bool = False) -> Variable:
    """Unless the user chose the stem, views call it after the user's own variable."""
    variable = new_variable(unique_name.generate(stem), spec)
    variable._cell.is_named = is_named
    return variable


def _shared_parameter(name: str, spec: Spec) -> Parameter | None:
    found = _program.default_main_program()._vars.get(name)
    if found is None:
        return None
    _check_same(found, spec)
    if not isinstance(found, Parameter):
        raise UsageError(f"The name {name!r} is taken.", "Choose another for the parameter.")
    return found


def _check_same(found: Variable, spec: Spec) -> None:
    if found._cell.spec != spec:
        raise ShapeError(
            f"The name {found.name!r} is taken by a variable of shape {list(found.shape)}, so it "
            f"cannot be {spec.dtype} of shape {list(spec.shape)}.",
            "Choose another name, or start again with teachflow.reset().",
        )


def initialize(variable: Variable, initializer: Initializer) -> None:
    """Have the startup program give a variable its first value. In dygraph mode, do it now."""
    type, attrs = initializer._operator(variable._cell.spec)
    startup = _program.default_startup_program()
    if not variable._eager:
        if variable.name in startup._vars:  # another main program shares it, and has seen to that
            return _check_same(startup._vars[variable.name], variable._cell.spec)
        startup._vars[variable.name] = variable
    seed = startup.random_seed or (variable._eager and _program.default_main_program().random_seed)
    with _program.switched(main=startup), within(phase="forward", layer="", operator=None):
        if "seed" in attrs:
            attrs["seed"] = attrs["seed"] or int(seed)
        append_operator(type, attrs, lambda slot, i, spec: variable)


@contextmanager
def one_operator(type: str) -> Iterator[Operator]:
    """Put the core ops applied inside into the default program, as one operator."""
    with _program.building(), operator(type) as opened:
        yield opened


def append_operator(
    type: str, arguments: Mapping[str, Any], output: Callable[[str, int, Spec], Variable]
) -> dict[str, list[Variable]]:
    """Translate one operator. `output(slot, position, spec)` gives the variable for each result."""
    entry = TABLE[type]
    inputs = {
        slot: checked_variables(type, value)
        for slot, value in arguments.items()
        if slot[0].isupper() and value is not None
    }
    attrs = {name: value for name, value in arguments.items() if not name[0].isupper()}
    _refuse_variables_in(type, attrs)
    lods = [v._lod for v in next(iter(inputs.values()), [])]
    lod = lods[0] if lods else None
    with one_operator(type) as opened:
        tensors = {slot: [v._read() for v in variables] for slot, variables in inputs.items()}
        given: dict[str, Any] = {
            slot: items if slot in entry.lists else items[0] for slot, items in tensors.items()
        }
        if entry.reads_lod:
            given["lod"] = lods if next(iter(inputs)) in entry.lists else lod
        try:
            results = entry.translate(**given, **attrs)
        except (TypeError, IndexError, ValueError) as error:
            if isinstance(error, TeachflowError):
                raise
            raise explained(error, type, [], []) from None
        results = results if isinstance(results, dict) else {"Out": results}
        lod = results.pop("lod", lod if entry.row_wise else None)
        read = {tensor for items in tensors.values() for tensor in items}
        outputs: dict[str, list[Variable]] = {}
        for slot, result in results.items():
            outputs[slot] = [
                deliver(item, read, lod, partial(output, slot, position))
                for position, item in enumerate(result if isinstance(result, list) else [result])
            ]
    for variable in outputs.get("Out", []):
        variable._shows_lod_level |= entry.row_wise
    if not _program.in_dygraph_mode():
        opened.details = Description(type, inputs, outputs, attrs)
    return outputs


def deliver(
    tensor: Tensor | None, read: set[Tensor], lod: Lod | None, output: Callable[[Spec], Variable]
) -> Variable:
    """Bind a result to its variable. None is a slot that only real Paddle fills."""
    if tensor is None:
        return output(Spec((0,), numpy_dtype("float32")))
    if not tensor.shape:
        tensor = ops.reshape(tensor, [1])  # Fluid has no tensor without axes
    elif tensor in read or tensor.role != "result":
        tensor = ops.identity(tensor)  # the result takes a new name, so it must be a new tensor
    variable = output(tensor.spec)
    variable._lod = None if variable.persistable else lod  # a running mean holds no sequences
    return variable._bind(tensor)


def checked_variables(where: str, value: Any) -> list[Variable]:
    """One Variable, or a list of them, as a list."""
    items = list(value) if isinstance(value, list | tuple) and value else [value]
    for item in items:
        if not isinstance(item, Variable):
            fix = "Make a constant with fill_constant or assign, or an input with fluid.data."
            if item is None or callable(item) or where == "minimize":  # no constant was meant
                fix = ""
            elif _program.in_dygraph_mode():
                fix = "Wrap it with fluid.dygraph.to_variable."
            raise WrongTypeError(f"{where} needs a Variable, not {type(item).__name__}.", fix)
    return items


def _refuse_variables_in(where: str, attrs: Mapping[str, Any]) -> None:
    for name, value in attrs.items():
        if any(
            isinstance(v, Variable) for v in (value if isinstance(value, list | tuple) else [value])
        ):
            raise WrongTypeError(
                f"In teachflow, the {name} of {where} must be plain numbers, not a Variable.",
                "Use x.shape, in which a size that is not known yet is -1.",
            )
