"""ParamAttr and its shorthands, which tell a layer about its parameters."""

from dataclasses import dataclass
from typing import Any

from teachflow.core.errors import WrongTypeError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.initializer import Initializer
from teachflow.dialects.paddle.fluid.regularizer import WeightDecayRegularizer

__all__ = ["ParamAttr"]


@dataclass
class ParamAttr:
    """Layers that give the same `name` share one parameter."""

    name: str | None = None
    initializer: Initializer | None = None
    learning_rate: float = 1.0  # a factor on the optimizer's
    regularizer: WeightDecayRegularizer | None = None
    trainable: bool = True
    do_model_average: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.regularizer, WeightDecayRegularizer | None):
            raise WrongTypeError("regularizer needs, for example, fluid.regularizer.L2Decay(0.01).")
        if not isinstance(self.initializer, Initializer | None):
            raise WrongTypeError(
                f"{self.initializer!r:.60} is no initializer.",
                "Make one, with brackets: fluid.initializer.Constant(0.5).",
            )


def to_param_attr(attr: Any) -> ParamAttr:
    if attr is None or attr is True:
        return ParamAttr()
    if isinstance(attr, ParamAttr):
        return attr
    shorthands = {"name": str, "initializer": Initializer, "regularizer": WeightDecayRegularizer}
    for field, kind in shorthands.items():
        if isinstance(attr, kind):
            return ParamAttr(**{field: attr})  # type: ignore[arg-type]
    raise WrongTypeError(f"{attr!r:.60} cannot describe a parameter.", "Use fluid.ParamAttr(...).")


publish(globals())
