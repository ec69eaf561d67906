"""What is a Cell? An object that keeps Parameters and other Cells, and computes when called."""

from __future__ import annotations

import inspect
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from teachflow.core import tensor as core
from teachflow.core.errors import UnsupportedName, UsageError, WrongTypeError
from teachflow.core.grouping import within
from teachflow.core.journal import change
from teachflow.core.program import current_block, open_blocks
from teachflow.core.source import OUR_PACKAGES
from teachflow.core.tape import tapes
from teachflow.core.watch import observers
from teachflow.dialects.mindspore import _instances, context
from teachflow.dialects.mindspore._compiling import Jitted, listeners, note_mode
from teachflow.dialects.mindspore._names import missing_attribute
from teachflow.dialects.mindspore._tensor import Tensor, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import UNNAMED, Parameter, ParameterTuple
from teachflow.dialects.surface import refuse_unless_default, refuse_wrong_arguments
from teachflow.graphs.nests import leaves, refill
from teachflow.graphs.recompiling import rewritten
from teachflow.ops.custom import with_gradient
from teachflow.training.parts import joined, own_parts, tree_of


class SetupError(UnsupportedName, RuntimeError):
    """`super().__init__()` was forgotten."""


class Cell:
    """Subclass it and write `construct`. Parameters and Cells kept as attributes are its parts.

    A method `bprop(self, *inputs, out, dout)` replaces the gradient that would be derived.
    """

    _revision = 0  # goes up when it gets another Parameter or Cell, or loses one

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        ours, error = _instances.has_our_init(cls), _instances.misfit(cls, args, kwargs)
        # Of our Cells, only some losses take a tensor first: the weights of their classes.
        unexpected = args[1:] if _instances.settings_of(cls)[:1] == ["weight"] else args
        if (ours or error) and any(map(_instances.is_data, unexpected[:1])):
            raise _instances.not_an_instance(cls, f"{_spelling(cls)}(...)")
        if ours and error:
            raise error
        return super().__new__(cls)

    def __init__(self, auto_prefix: bool = True, flags: Any = None) -> None:
        refuse_unless_default("Cell", flags=(flags or None, None))  # fp16 would change results
        self._auto_prefix = auto_prefix
        self._path = ""  # from the outermost Cell that has named it, such as "head.1"
        self.training = self.requires_grad = False

    def construct(self, *inputs: Any, **keywords: Any) -> Any:
        raise UsageError(
            f"{type(self).__name__} has no construct.",
            "Write construct(self, x): it is MindSpore's name for forward.",
        )

    def __call__(self, /, *inputs: Any, **keywords: Any) -> Any:
        self._require_setup()
        if context.get_context("mode") == context.GRAPH_MODE and not current_block():
            return self._as_graph(*inputs, **keywords)
        return self._as_layer(*inputs, **keywords)

    def _as_layer(self, /, *inputs: Any, **keywords: Any) -> Any:
        if not (observers() or open_blocks.get() or tapes.get()):
            return self._constructed(self.construct, inputs, keywords)
        note_mode(self)
        with within(layer=self._path or type(self).__name__):
            construct = rewritten(self.construct, always=True)
            if not hasattr(type(self), "bprop"):
                return self._constructed(construct, inputs, keywords)
            return self._with_bprop(inputs, self._constructed(construct, inputs, keywords))

    _as_graph = Jitted(_as_layer)

    def _constructed(self, construct: Any, inputs: Any, keywords: Any) -> Any:
        try:
            result = construct(*inputs, **keywords)
        except TypeError as error:
            refuse_wrong_arguments(error, self.construct, f"{type(self).__name__}.construct")
            raise
        for listener in listeners.get():
            listener(self, [inputs, keywords], result)
        return result

    def _with_bprop(self, inputs: Sequence[Any], result: Any) -> Any:
        name = type(self).__name__
        fed = [i for i, x in enumerate(inputs) if isinstance(x, Tensor)]
        if len(inspect.signature(self.bprop).parameters) not in (1, len(inputs) + 2):
            raise WrongTypeError(
                f"{name}.bprop must take the {len(inputs)} inputs of construct, then out and dout."
            )

        def gradient(tensors: list[core.Tensor], outputs: Any, arriving: Any) -> list[Any]:
            now = dict(zip(fed, map(wrap, tensors)))
            out, dout = (refill(result, map(wrap, values)) for values in (outputs, arriving))
            bprop = rewritten(self.bprop, always=True)
            given = bprop(*(now.get(i, x) for i, x in enumerate(inputs)), out, dout)
            shares = given if isinstance(given, tuple | list) else [given]
            if len(shares) != len(inputs):
                raise UsageError(
                    f"{name} has {len(inputs)} inputs, but its bprop returned {len(shares)}.",
                    "Return a tuple with one gradient for each input.",
                )
            return [None if shares[i] is None else unwrap(shares[i]) for i in fed]

        outputs, sources = [unwrap(y) for y in leaves(result)], [unwrap(inputs[i]) for i in fed]
        return refill(result, map(wrap, with_gradient(outputs, sources, gradient, name)))

    def _assumptions_(self) -> tuple[Any, ...]:
        """What a graph takes for granted of it. Quantizing gives a layer another class."""
        return self.training, type(self), self._revision

    # Its parts

    def __setattr__(self, name: str, value: Any) -> None:
        old = vars(self).get(name)
        if isinstance(old, Parameter) and not isinstance(value, Parameter | None):
            if not isinstance(value, Tensor):
                raise WrongTypeError(
                    f"{name} is a Parameter, so a {type(value).__name__} cannot take its place.",
                    f"Change its value: {name}.set_data(Tensor(...)).",
                )
            old.set_data(value)  # as in `self.count += 1`
            return
        is_part = any(isinstance(x, Parameter | ParameterTuple | Cell) for x in (old, value))
        if is_part and value is not old and not current_block():
            self._revision += 1
        for suffix, parameter in _parameters_in(value):
            self._require_setup()
            if parameter.name.startswith(UNNAMED):
                parameter.name = name + suffix
        if isinstance(value, Cell):
            self._require_setup()
            if self._auto_prefix and value is not old:
                value.update_parameters_name(f"{joined(self._path, name)}.")
        super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            self._require_setup()
        error = missing_attribute(self, name, "Cell")
        if isinstance(error, UnsupportedName) and not error.fix:
            error.fix = f"Make it in __init__, and keep it: self.{name} = ..."
        raise error

    def _require_setup(self) -> None:
        if "_auto_prefix" not in vars(self):
            raise SetupError(
                f"{type(self).__name__} has not been set up as a Cell.",
                "Call super().__init__() on the first line of its __init__.",
            )

    def update_parameters_name(self, prefix: str = "", recurse: bool = True) -> None:
        """Name each parameter by this prefix and its path."""
        for path, parameter in self.parameters_and_names(expand=recurse):
            parameter.name = prefix + path
        for path, cell in self.cells_and_names():
            cell._path = (prefix + path).rstrip(".")

    def insert_child_to_cell(self, child_name: str, child_cell: Cell) -> None:
        setattr(self, child_name, child_cell)

    def insert_param_to_cell(self, param_name: str, param: Parameter) -> None:
        setattr(self, param_name, param)

    def name_cells(self) -> dict[str, Cell]:
        """The Cells directly inside, by name."""
        return OrderedDict(own_parts(self, Cell))

    def cells(self) -> Any:
        return self.name_cells().values()

    def cells_and_names(self, name_prefix: str = "") -> Iterator[tuple[str, Cell]]:
        """This Cell and all inside it, however deep, with their paths."""
        self._require_setup()
        return tree_of(self, Cell, name_prefix)

    def parameters_and_names(
        self, name_prefix: str = "", expand: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """Each parameter once, with its path. A Cell's own come before its children's."""
        seen: set[int] = set()
        for path, cell in self.cells_and_names(name_prefix) if expand else [(name_prefix, self)]:
            for name, value in list(vars(cell).items()):
                for suffix, parameter in _parameters_in(value):
                    if id(parameter) not in seen:
                        seen.add(id(parameter))
                        yield joined(path, parameter.name if suffix else name), parameter

    def get_parameters(self, expand: bool = True) -> Iterator[Parameter]:
        return (parameter for _, parameter in self.parameters_and_names(expand=expand))

    def trainable_params(self, recurse: bool = True) -> list[Parameter]:
        return [p for p in self.get_parameters(recurse) if p.requires_grad]

    def untrainable_params(self, recurse: bool = True) -> list[Parameter]:
        return [p for p in self.get_parameters(recurse) if not p.requires_grad]

    def parameters_dict(self, recurse: bool = True) -> dict[str, Parameter]:
        return OrderedDict((p.name, p) for p in self.get_parameters(recurse))

    def apply(self, fn: Callable[[Cell], object]) -> Self:
        """Call `fn` on every Cell inside, and then on this one."""
        for cell in self.cells():
            cell.apply(fn)
        fn(self)
        return self

    def set_train(self, mode: bool = True) -> Self:
        """Have dropout and batch norm inside act as in training. A new Cell does not."""
        for _, cell in self.cells_and_names():
            change(cell, training=mode)
        return self

    def set_grad(self, requires_grad: bool = True) -> Self:
        """A hint: in teachflow every Cell can be differentiated."""
        self.requires_grad = requires_grad
        return self

    def init_parameters_data(self) -> dict[Parameter, Parameter]:
        """Each parameter stands for itself: teachflow fills one as soon as it is made."""
        return {parameter: parameter for parameter in self.get_parameters()}

    def _describe_(self, calls: Any = None) -> Any:
        from teachflow.dialects.mindspore.nn._boxes import boxes  # drawing is slow to import

        return boxes(self, calls)

    def _describe_call_(self, /, *inputs: Any, **keywords: Any) -> Any:
        from teachflow.dialects.mindspore.nn._boxes import preview

        return self._describe_(preview(self, inputs, keywords))

    def extend_repr(self) -> str:
        """The settings that printing it shows."""
        return ""

    def __repr__(self) -> str:
        settings, name = self.extend_repr(), type(self).__name__
        children = [f"({key}): {cell!r}" for key, cell in own_parts(self, Cell)]
        if not children:
            return f"{name}({settings})"
        lines = "\n".join([settings, *children] if settings else children)
        return f"{name}(\n  " + lines.replace("\n", "\n  ") + "\n)"


def _spelling(kind: type) -> str:
    return ("nn." if kind.__module__.partition(".")[0] in OUR_PACKAGES else "") + kind.__name__


def _parameters_in(value: Any) -> list[tuple[str, Parameter]]:
    """Those that an attribute holds, each with what its name adds to the attribute's."""
    if isinstance(value, ParameterTuple):
        return [(f".{i}", parameter) for i, parameter in enumerate(value)]
    return [("", value)] if isinstance(value, Parameter) else []
