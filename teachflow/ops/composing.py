"""The decorator that makes a function of several ops act as one op."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from teachflow.core.grouping import operator
from teachflow.core.program import current_block
from teachflow.core.tensor import Tensor

Function = TypeVar("Function", bound=Callable[..., Any])


def named(tensor: Tensor, stem: str) -> Tensor:
    """The same tensor, which views will show under this name."""
    block = current_block()
    tensor.name = block.new_name(stem) if block else stem
    return tensor


def composite(function: Function) -> Function:
    """Views and errors give it one name, and it takes a dialect's tensors as an op does."""
    name = function.__name__

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given: dict[Any, Any] = dict([*enumerate(args), *kwargs.items()])
        wrapped = {key: x for key, x in given.items() if hasattr(type(x), "_apply_core_op")}
        if not wrapped:
            with operator(name):
                return function(*args, **kwargs)

        def apply(*tensors: Any) -> list[Any]:
            values = given | dict(zip(wrapped, tensors))
            return [call(*[values.pop(place) for place in range(len(args))], **values)]

        operands = list(wrapped.values())
        return operands[0]._apply_core_op(SimpleNamespace(name=name, apply=apply), operands, {})[0]

    return cast(Function, call)
