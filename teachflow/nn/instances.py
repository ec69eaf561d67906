"""Checks of the arguments that a layer is made with: `nn.ReLU(x)` is a slip for `nn.ReLU()(x)`."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.literals import is_tensor
from teachflow.core.source import OUR_PACKAGES
from teachflow.graphs.nests import leaves


def check_settings(
    kind: Any, args: Sequence[Any], kwargs: Mapping[str, Any], made: str = ""
) -> None:
    """Refuse tensors, and settings that one of our classes lacks. `made` spells an instance."""
    signature, name, problem = inspect.signature(kind.__init__), kind.__name__, ""
    settings = list(signature.parameters)[1:]
    try:
        signature.bind_partial(None, *args, **kwargs)
    except TypeError as error:
        problem = str(error)
    # A student's own `__init__` may well take tensors. Of ours, only some losses' take one first.
    if not (problem or is_ours(kind.__init__)):
        return
    given = leaves([args, kwargs]) if made else args[settings[:1] == ["weight"] :][:1]
    if any(is_tensor(x) or isinstance(x, np.ndarray) for x in given):
        made = made or f"{'nn.' * is_ours(kind)}{name}(...)"
        raise WrongTypeError(
            f"{name} is a class, so it takes settings here, and not yet tensors.",
            f"Make an instance, then call that: {made}(x).",
        )
    if problem and is_ours(kind.__init__):
        takes = f"In teachflow it takes: {', '.join(settings) or 'no arguments'}."
        moves = "To choose a device, write model.to(teachflow.CUDAPlace(0))."
        raise WrongTypeError(f"{name}: {problem}.", moves if "device" in kwargs else takes)


def is_ours(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] in OUR_PACKAGES
