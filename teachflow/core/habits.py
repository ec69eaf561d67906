"""PyTorch's spellings, each refused with teachflow's own."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

from teachflow.core.errors import UnsupportedName, WrongTypeError

Function = TypeVar("Function", bound=Callable[..., Any])

_GRADIENTS = "Write teachflow.gradients(loss, parameters), or optimizer.minimize(loss) for a step."
_LEARNS = "A Parameter has a gradient, unless its `trainable` is False. A plain Tensor has none."
_PLACE = "For a dtype, write x.astype('float32'). For a GPU, use model.to(place) or using(place)."
_DTYPES = {"float": "float32", "double": "float64", "half": "float16", "long": "int64"}

ATTRIBUTES = {
    **dict.fromkeys(["backward", "grad"], _GRADIENTS),
    **dict.fromkeys(["requires_grad", "requires_grad_"], _LEARNS),
    **dict.fromkeys(["to", "cuda"], _PLACE),
    **{name: f"Write x.astype({dtype!r})." for name, dtype in _DTYPES.items()},
    "int": "Write x.astype('int32').",
    "bool": "Write x.astype('bool').",
    "view": "Write x.reshape(...).",
    "permute": "Write x.transpose(...), with the same axes.",
    "unsqueeze": "Write ops.expand_dims(x, axis), or x[:, None].",
    "detach": "Write ops.stop_gradient(x). For the numbers, x.numpy() is enough.",
    "cpu": "x.numpy() brings the numbers from any Place.",
    "data": "Read with x.numpy(), and change a Parameter with assign(value).",
    "dim": "Write x.ndim.",
    "numel": "Write x.size.",
    "contiguous": "Leave it out: reshape takes any tensor.",
    "masked_fill": "Write ops.where(mask, value, x).",
    **{name: f"Write ops.{name}(x)." for name in ["relu", "sigmoid", "tanh", "exp", "log", "sqrt"]},
    **{name: f"Write ops.{name}(x, axis)." for name in ["softmax", "log_softmax"]},
    "sort": "Write ops.sort(x), or ops.argsort(x) for the positions.",
}
KEYWORDS = {
    "dim": "Write axis=.",
    "dims": "Write axes=.",
    "keepdim": "Write keepdims=.",
    "start_dim": "To keep the batch, write x.reshape(x.shape[0], -1), or use nn.Flatten().",
    "correction": "Write ddof=.",
    "diagonal": "Write k=.",
    "requires_grad": _LEARNS,
    "device": "Make it inside `with using(place):`.",
}
OPS = {
    "cat": "Write ops.concat.",
    "clamp": "Write ops.clip.",
    "unsqueeze": "Write ops.expand_dims.",
    "permute": "Write ops.transpose.",
    "zeros": "Write ops.fill(shape, 0).",
    "ones": "Write ops.fill(shape, 1).",
    "randn": "Write ops.normal(shape).",
}
PACKAGE = {
    **dict.fromkeys(["tensor", "from_numpy"], "Write teachflow.Tensor(value)."),
    "optim": "The optimizers are in teachflow.optimizers.",
    "manual_seed": "Write teachflow.seed(n).",
    "compile": "Write teachflow.jit.",
    "utils": "For batches, write teachflow.data.Dataset.from_arrays(x, y).shuffle().batch(32).",
    **OPS,
}


def refusing_habits(function: Function) -> Function:
    """The same function, which explains PyTorch's names for its arguments."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        for name in kwargs:
            if name in KEYWORDS:
                title = function.__qualname__.removesuffix(".__init__").rpartition(".")[2]
                raise WrongTypeError(f"{title} has no {name}=, which is PyTorch's.", KEYWORDS[name])
        return function(*args, **kwargs)

    return cast(Function, call)


def absent(name: str) -> property:
    """An attribute that can be neither read nor set. A `__getattr__` would slow every op."""

    def refuse(*given: Any) -> NoReturn:
        raise UnsupportedName(f"A teachflow tensor has no .{name}.", ATTRIBUTES[name])

    return property(refuse, refuse)


class Size(int):
    """The number of elements, which PyTorch's users call."""

    def __call__(self, *axis: Any, **named: Any) -> NoReturn:
        raise WrongTypeError(
            "size is the number of elements, as in NumPy, and no method.",
            "Write x.shape for x.size(), and x.shape[0] for x.size(0).",
        )
