"""Turning dygraph mode on. Inside `guard()`, every layer computes at once."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from teachflow.core.conversions import refuse_copy
from teachflow.core.errors import UsageError
from teachflow.core.executor import Executor
from teachflow.core.history import tracking
from teachflow.core.journal import name_counters
from teachflow.core.place import Place, current_place, set_default_place, using
from teachflow.core.session import on_reset
from teachflow.core.tensor import Tensor, to_array
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._eager import EagerVariable
from teachflow.dialects.paddle.fluid._variable import Variable


@contextmanager
def guard(place: Place | None = None) -> Iterator[None]:
    """Compute at once, on this Place, instead of building a Program."""
    with (
        _program.switched(
            dygraph=True, no_grad=False, testing=None, evaluated=_program.Evaluated()
        ),
        unique_name.guard(),
        using(Executor(place).place),
        tracking(True),
    ):
        yield


_until_disabled = ExitStack()
on_reset.append(_until_disabled.close)
# A Program keeps what was added to it, so there a name that was given out stays taken.
name_counters.append(lambda: unique_name.counts() if enabled() else Counter())


def enable_dygraph(place: Place | None = None) -> None:
    """Like `guard`, but in every thread, and until `disable_dygraph()`."""
    _until_disabled.callback(setattr, _program.outermost, "dygraph", _program.outermost.dygraph)
    _until_disabled.callback(set_default_place, current_place())
    _until_disabled.enter_context(unique_name.guard())
    set_default_place(Executor(place).place)
    _program.outermost.dygraph, _program.outermost.evaluated = True, _program.Evaluated()


def disable_dygraph() -> None:
    _until_disabled.close()


def enabled() -> bool:
    return _program.in_dygraph_mode()


def no_grad(func: Callable[..., Any] | None = None) -> Any:
    """A context, or a decorator, inside which results do not remember how they were made.

    As in Fluid, `layers.dropout` acts there as in testing.
    """
    return _without_gradients() if func is None else _without_gradients()(func)


@contextmanager
def _without_gradients() -> Iterator[None]:
    with tracking(False), _program.switched(no_grad=True):
        yield


def to_variable(value: Any, name: str | None = None, zero_copy: bool | None = None) -> Variable:
    """A Variable that holds a copy of the array."""
    require_dygraph("to_variable")
    if isinstance(value, Variable):
        return value
    refuse_copy(value, "to_variable")
    tensor = Tensor(np.atleast_1d(to_array(value)), name=name or "")
    return EagerVariable(name or unique_name.generate("generated_var"), tensor.spec)._bind(tensor)


def require_dygraph(what: str) -> None:
    if not _program.in_dygraph_mode():
        raise UsageError(
            f"{what} works only in dygraph mode.", "Put it inside `with fluid.dygraph.guard():`."
        )
