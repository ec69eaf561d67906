"""What TensorFlow's and MindSpore's tensors share: each wraps a core Tensor.

Every function of those dialects does the same three things:

>>> from teachflow import ops
>>> from teachflow.dialects.tensorflow._tensor import operation, unwrap
>>> @operation                          # one step in the views; wraps the result
... def exp(x):
...     return ops.exp(unwrap(x))       # unwrap gives the core Tensor
>>> print(exp(0.0))
tf.Tensor(1.0, shape=(), dtype=float32)

So each works both eagerly and while a function is traced, as the core's ops do.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

from teachflow.core.conversions import Convertible
from teachflow.core.errors import ShapeError, TeachflowError, UsageError
from teachflow.core.grouping import Operator, operator
from teachflow.core.notation import Notation
from teachflow.core.program import open_blocks
from teachflow.core.tensor import Spec, Tensor
from teachflow.core.watch import observers
from teachflow.dialects.surface import refuse_wrong_arguments
from teachflow.graphs.nests import map_structure

Function = Callable[..., Any]
_NESTS = (list, tuple, dict)


class Placeholder(UsageError, AttributeError):
    """Raised by an operand that has no tensor inside. `defer` notes the call, to make it later."""

    def __init__(self, problem: str, fix: str = "", defer: Any = None) -> None:
        super().__init__(problem, fix)
        self.defer = defer


class Wrapper(Notation[Any], Convertible):
    """A dialect's tensor. Its class fills `_ops` with the functions for Python's operators."""

    _core: Tensor
    _ops: dict[str, Function]
    _takes_name = False  # whether all of the dialect's functions accept `name=`

    @staticmethod
    def _wrap(tensor: Tensor) -> Any:
        raise NotImplementedError

    @staticmethod
    def _translated(error: TeachflowError) -> TeachflowError:
        """A refusal of the core's, as the dialect raises it."""
        return error

    @staticmethod
    def _finish(step: Operator) -> None:
        """Called when one of the dialect's functions has run in sight of a graph or a view."""

    @classmethod
    def _operation(cls, function: Function, title: str = "") -> Function:
        """Make a function that returns core Tensors into the dialect's, and one step in views."""
        title, wrap = title or function.__name__, cls._wrap

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            name = kwargs.pop("name", None) if kwargs and cls._takes_name else None
            try:
                if observers() or open_blocks.get():
                    with operator(title) as step:
                        result = function(*args, **kwargs)
                    if step.name == title:  # and not that of a function which called this one
                        cls._finish(step)
                        if name and type(result) is Tensor and result.role == "result":
                            result.alias = result.alias or str(name)
                else:
                    result = function(*args, **kwargs)
            except Placeholder as operand:
                return operand.defer(call, args, kwargs)
            except Exception as error:
                refuse_wrong_arguments(error, function, title)
                if isinstance(error, TeachflowError) and _retitled(error, title):
                    raise cls._translated(error) from None
                raise
            if type(result) is Tensor:
                return wrap(result)
            return map_structure(cls._wrapped, result) if isinstance(result, _NESTS) else result

        call.__name__ = title
        vars(call)["_is_strict"] = True
        return call

    @classmethod
    def _wrapped(cls, value: Any) -> Any:
        return cls._wrap(value) if isinstance(value, Tensor) else value

    def _spec(self) -> Spec:
        return self._core.spec

    def _is_differentiated(self) -> bool:
        return self._core._is_differentiated()

    def _describe_(self) -> Any:
        return self._core


def _retitled(error: TeachflowError, title: str) -> bool:
    """Whether the core refused. If it did, the error gets the name of the dialect's function."""
    if error.operands or (isinstance(error, ShapeError) and error.problem[0].islower()):
        error.problem = f"{title}: " + re.sub(r"^[\w.]+: ", "", error.problem)
    return bool(error.operands) or isinstance(error, ShapeError)
