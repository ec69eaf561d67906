"""`recompute`, which saves memory by computing a part of the forward pass twice."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, overload

from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Operand
from teachflow.graphs.nests import leaves
from teachflow.graphs.segments import forgetting
from teachflow.nn.module import Module


@overload
def recompute(f: Module) -> Module: ...
@overload
def recompute(f: Callable[..., Any]) -> Callable[..., Any]: ...
def recompute(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f`, keeping only its inputs for the backward pass, which computes the rest again.

    The gradients, the dropout masks and batch norm's statistics are those of `f` itself. A Module
    gives a Module, with the same parameters under the same names.

    >>> from teachflow import grad
    >>> grad(recompute(lambda x: (x * x + 1) * x))(2.0)
    Tensor(13., dtype=float32)
    """
    if not callable(f) or isinstance(f, type):
        given = f"the class {f.__name__}" if isinstance(f, type) else f"a {type(f).__name__}"
        raise WrongTypeError(
            f"recompute needs a function or a Module, not {given}.",
            "Join the layers first: recompute(nn.Sequential(*layers))."
            if isinstance(f, list | tuple)
            else "Write recompute(f)(x), not recompute(f(x)).",
        )
    if isinstance(f, Module):
        return Recomputed(f)
    return wraps(f, updated=())(lambda *args, **kwargs: _call(f, args, kwargs))


class Recomputed(Module):
    """What `recompute` makes of a Module, which it keeps as `module`."""

    def __init__(self, module: Module) -> None:
        self.training = module.training
        vars(self)["module"] = module  # its parameters keep their names

    def forward(self, *inputs: Any, **keywords: Any) -> Any:
        return _call(vars(self)["module"], inputs, keywords)

    def _walk_unseen(self, path: str, once: bool, seen: set[int]) -> Iterator[tuple[str, Any]]:
        """It adds nothing to the paths, so a checkpoint loads with or without it."""
        yield path, self
        yield from vars(self)["module"]._walk_unseen(path, once, seen)


def _call(f: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    result = forgetting(lambda: f(*args, **kwargs))
    if not any(isinstance(y, Operand) for y in leaves(result)):
        raise WrongTypeError(
            f"recompute needs teachflow's own tensors, but got back a {type(result).__name__}.",
            "Return a teachflow.Tensor, or tuples, lists or dicts of them.",
        )
    return result
