"""What is a primitive? An operator in two calls: `Concat(axis=1)` sets it up, then it is used."""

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


def primitive(name: str, function: Function) -> Any:
    """The class for an operator that has no settings."""
    call = staticmethod(operation(getattr(function, "__wrapped__", function), name))
    members = {"__call__": call, "__doc__": function.__doc__, "__module__": __name__}
    return type(name, (Primitive,), members)
