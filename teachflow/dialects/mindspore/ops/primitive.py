"""Primitives: operators in two calls. `Concat(axis=1)` sets one up, and then it is used."""

from dataclasses import dataclass
from typing import Any, Self, dataclass_transform

from teachflow.core.errors import WrongTypeError
from teachflow.dialects.mindspore._tensor import Function, operation
from teachflow.nn.instances import check_settings


@dataclass_transform()
class Primitive:
    """A subclass lists its settings as a dataclass does, and computes in `__call__`."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, repr=False, eq=False)
        if "__call__" in vars(cls) and not hasattr(cls.__call__, "_is_strict"):
            cls.__call__ = operation(cls.__call__, cls.__name__)  # type: ignore[method-assign]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        check_settings(cls, args, kwargs, f"ops.{cls.__name__}()")
        return super().__new__(cls)

    def __call__(self, *inputs: Any, **keywords: Any) -> Any:
        raise WrongTypeError(
            "teachflow has no kernel for a Primitive of your own.",
            "Write a Cell with a bprop, or use teachflow.define_op.",
        )

    @property
    def name(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in vars(self).items())
        return f"Prim[{self.name}]" + (f"<{settings}>" if settings else "")


def constexpr(fn: Any = None, reuse_result: bool = True) -> Any:
    """A hint: whatever needs no tensor is computed while a graph is compiled anyway."""
    return fn or (lambda function: function)


def primitive(name: str, function: Function, **settings: Any) -> Any:
    """The class for a function. The `settings`, with their defaults, are arguments of that."""
    run = operation(getattr(function, "__wrapped__", function), name)

    def call(self: Primitive, *inputs: Any, **keywords: Any) -> Any:
        return run(*inputs, **{key: getattr(self, key) for key in settings}, **keywords)

    vars(call)["_is_strict"] = True
    members = {
        **settings,
        "__annotations__": dict.fromkeys(settings, Any),
        "__call__": call if settings else staticmethod(run),
        "__doc__": function.__doc__,
        "__module__": "teachflow.dialects.mindspore.ops.operations",  # where pickle will find it
    }
    return type(name, (Primitive,), members)
