"""The attributes that have one parameter, or one layer, treated differently from the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.surface import refuse_unless_default

__all__ = ["Extra", "ExtraAttr", "ExtraLayerAttribute", "Param", "ParamAttr", "ParameterAttribute"]


@dataclass
class Param:
    """A parameter's name, first values and training. Parameters of one name are one parameter."""

    name: str | None = None
    is_static: bool = False  # never trained
    initial_std: float | None = None
    initial_mean: float | None = None
    initial_max: float | None = None
    initial_min: float | None = None
    l1_rate: float | None = None
    l2_rate: float | None = None
    learning_rate: float | None = None  # times the optimizer's
    momentum: float | None = None
    gradient_clipping_threshold: float | None = None
    sparse_update: bool = False  # a hint
    update_hooks: None = None
    initializer: Callable[[str], Any] | None = None  # from the name to an array

    def __post_init__(self) -> None:
        refuse_unless_default(
            "attr.Param",
            l1_rate=(self.l1_rate or None, None),
            update_hooks=(self.update_hooks, None),
        )
        if not isinstance(self.name, str | None):
            raise WrongTypeError(f"A parameter's name is a string, not {self.name!r:.40}.")
        rates = ["l2_rate", "learning_rate", "momentum", "gradient_clipping_threshold"]
        for key in ["initial_std", *rates]:
            non_negative(key, getattr(self, key) or 0)
        if self.initializer is not None and not callable(self.initializer):
            raise WrongTypeError(
                "initializer takes a function, from the parameter's name to an array.",
                "Write initializer=lambda name: array.",
            )
        low, high = self.initial_min, self.initial_max
        ways = [(self.initial_mean, self.initial_std), (low, high)]
        if all(way != (None, None) for way in ways):
            raise UsageError(
                "A parameter starts from a normal distribution or from a range, not from both.",
                "Keep initial_mean and initial_std, or initial_min and initial_max.",
            )
        if (low, high) != (None, None) and (low is None or high is None or low >= high):
            raise UsageError(
                f"There is no range from initial_min={low} to initial_max={high}.",
                "Give both, the smaller as initial_min.",
            )


@dataclass
class Extra:
    """With a `drop_rate`, training zeroes that share of a layer's results at random."""

    error_clipping_threshold: float | None = None  # limits each number of the result's gradient
    drop_rate: float | None = None
    device: None = None

    def __post_init__(self) -> None:
        refuse_unless_default("attr.Extra", device=(self.device, None))
        non_negative("error_clipping_threshold", self.error_clipping_threshold or 0)
        non_negative("drop_rate", self.drop_rate or 0, below=1)


ParamAttr = ParameterAttribute = Param
ExtraAttr = ExtraLayerAttribute = Extra
publish(globals())
