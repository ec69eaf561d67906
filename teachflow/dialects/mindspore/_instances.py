"""Was a class called as if it were an instance? `nn.ReLU(x)` is a slip for `nn.ReLU()(x)`."""

import inspect
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.source import OUR_PACKAGES
from teachflow.dialects.mindspore._tensor import Tensor


def is_data(value: Any) -> bool:
    return isinstance(value, Tensor | np.ndarray)


def has_our_init(kind: type[Any]) -> bool:
    """Then we know what its arguments mean. A user's own `__init__` may well take tensors."""
    return str(getattr(kind.__init__, "__module__", "")).partition(".")[0] in OUR_PACKAGES


def settings_of(kind: type[Any]) -> list[str]:
    return list(inspect.signature(kind.__init__).parameters)[1:]


def not_an_instance(kind: type, made: str) -> WrongTypeError:
    return WrongTypeError(
        f"{kind.__name__} is a class, so it takes settings here, and not yet tensors.",
        f"Make an instance, then call that: {made}(x).",
    )


def misfit(kind: type[Any], args: Any, kwargs: Any) -> WrongTypeError | None:
    """The error for arguments that its `__init__` cannot take, if these are such."""
    try:
        inspect.signature(kind.__init__).bind_partial(None, *args, **kwargs)
    except TypeError as error:
        return WrongTypeError(
            f"{kind.__name__}: {error}.",
            f"In teachflow it takes: {', '.join(settings_of(kind)) or 'no arguments'}.",
        )
    return None
