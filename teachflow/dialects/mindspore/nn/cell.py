"""Cell, which keeps Parameters and other Cells, and computes when it is called."""

from __future__ import annotations

import inspect
from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

from teachflow.core import tensor as core
from teachflow.core.errors import UnsupportedName, UsageError, WrongTypeError
from teachflow.core.grouping import within
from teachflow.core.program import current_block, open_blocks
from teachflow.core.tape import tapes
from teachflow.core.watch import observers
from teachflow.dialects.mindspore import context
from teachflow.dialects.mindspore._compiling import Jitted, note_mode
from teachflow.dialects.mindspore._names import missing_attribute
from teachflow.dialects.mindspore._tensor import Tensor, floats_as, unwrap, wrap
from teachflow.dialects.mindspore.common.dtype import float16, float32
from teachflow.dialects.mindspore.common.parameter import UNNAMED, Parameter, ParameterTuple
from teachflow.dialects.surface import refuse_unless_default
from teachflow.graphs.nests import leaves, refill
from teachflow.graphs.recompiling import rewritten
from teachflow.nn.instances import check_settings
from teachflow.nn.tree import Tree, joined
from teachflow.ops.custom import with_gradient


class SetupError(UnsupportedName, RuntimeError):
    """`super().__init__()` was forgotten."""


class Cell(Tree):
    """Subclass it and write `construct`. Parameters and Cells kept as attributes are its parts.

    A method `bprop(self, *inputs, out, dout)` replaces the gradient that would be derived.
    """

    _weight_type = Parameter
    _revision = 0  # goes up when it gets another Parameter or Cell, or loses one
    _float_type: Any = None  # of its inputs and results, after `to_float`

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        check_settings(cls, args, kwargs)
        return super().__new__(cls)

    def __init__(self, auto_prefix: bool = True, flags: Any = None) -> None:
        refuse_unless_default("Cell", flags=(flags or None, None))  # fp16 would change results
        self._auto_prefix = auto_prefix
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
        construct = self.construct
        if is_followed := observers() or open_blocks.get() or tapes.get():
            note_mode(self)
            construct = rewritten(construct, always=True)
        if self._float_type:
            construct = partial(_in_float_type, self._float_type, construct)
        if is_followed and hasattr(type(self), "bprop"):
            return self._call_as_layer(partial(self._with_bprop, construct), inputs, keywords)
        return self._call_as_layer(construct, inputs, keywords)

    _as_graph = Jitted(_as_layer)

    def _with_bprop(self, construct: Any, /, *inputs: Any, **keywords: Any) -> Any:
        name, result = type(self).__name__, construct(*inputs, **keywords)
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

    def _named_in_views(self) -> Any:
        return within(layer=self._tree_path or type(self).__name__)

    def _assumptions_(self) -> tuple[Any, ...]:
        """What a graph takes for granted of it. Quantizing gives a layer another class."""
        return self.training, type(self), self._revision, self._float_type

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
        for path, parameter in _parameters_in(name, value):
            self._require_setup()
            if parameter.name.startswith(UNNAMED):
                parameter.name = path
        if isinstance(value, Cell):
            self._require_setup()
            if self._auto_prefix and value is not old:
                value.update_parameters_name(f"{joined(self._tree_path, name)}.")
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
            cell._tree_path = (prefix + path).rstrip(".")

    def insert_child_to_cell(self, child_name: str, child_cell: Cell) -> None:
        setattr(self, child_name, child_cell)

    def insert_param_to_cell(self, param_name: str, param: Parameter) -> None:
        setattr(self, param_name, param)

    def name_cells(self) -> dict[str, Cell]:
        """The Cells directly inside, by name."""
        return OrderedDict(self._named_children())

    @property
    def _cells(self) -> dict[str, Cell]:
        children = _Children(self._named_children())
        children.owner = self
        return children

    def cells(self) -> Any:
        return self.name_cells().values()

    def cells_and_names(self, name_prefix: str = "") -> Iterator[tuple[str, Cell]]:
        """This Cell and all inside it, however deep, with their paths."""
        self._require_setup()
        return self._walk_modules(name_prefix)

    def parameters_and_names(
        self, name_prefix: str = "", expand: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """Each parameter once, with its path. A Cell's own come before its children's."""
        self._require_setup()
        return self._walk_weights(name_prefix, deep=expand)

    def _own_weights(self) -> list[tuple[str, Any]]:
        """One in a ParameterTuple goes by its own name."""
        return [
            (name if p is value else p.name, p)
            for name, value in self._own_attributes()
            for _, p in _parameters_in(name, value)
        ]

    def _is_trained(self, weight: Parameter) -> bool:
        return weight.requires_grad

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
        return self._visit(fn)

    def set_train(self, mode: bool = True) -> Self:
        """Have dropout and batch norm inside act as in training. A new Cell does not."""
        self._set_training(mode)
        return self

    def to_float(self, dst_type: Any) -> Self:
        """Have it, and every Cell inside, convert the floats that it takes and gives."""
        if dst_type not in (float16, float32):
            raise UsageError(f"to_float takes float16 or float32, not {dst_type!r:.40}.")
        for _, cell in self.cells_and_names():
            cell._float_type = dst_type
        return self

    def set_grad(self, requires_grad: bool = True) -> Self:
        """A hint: in teachflow every Cell can be differentiated."""
        self.requires_grad = requires_grad
        return self

    def init_parameters_data(self) -> dict[Parameter, Parameter]:
        """Each parameter stands for itself: teachflow fills one as soon as it is made."""
        return {parameter: parameter for parameter in self.get_parameters()}

    def extend_repr(self) -> str:
        """The settings that printing it shows."""
        return ""

    def _printed_settings(self) -> str:
        return self.extend_repr()

    def __repr__(self) -> str:
        return self._printed()


def _in_float_type(dtype: Any, construct: Any, /, *inputs: Any, **keywords: Any) -> Any:
    return floats_as(dtype, construct(*floats_as(dtype, inputs), **floats_as(dtype, keywords)))


class _Children(OrderedDict[str, Cell]):
    """Programs add a Cell with `self._cells[name] = cell`."""

    owner: Cell | None = None

    def __setitem__(self, name: str, cell: Cell) -> None:
        super().__setitem__(name, cell)
        if self.owner is not None:
            setattr(self.owner, name, cell)


def _parameters_in(name: str, value: Any) -> list[tuple[str, Parameter]]:
    """Those that an attribute holds, with their paths."""
    if isinstance(value, ParameterTuple):
        return [(f"{name}.{i}", parameter) for i, parameter in enumerate(value)]
    return [(name, value)] if isinstance(value, Parameter) else []
