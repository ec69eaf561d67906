"""The names that the real Paddle has, read only when a program wants one that we lack."""

import sys
from types import ModuleType
from typing import Any

from teachflow.dialects import surface

surface.leave_out(
    "paddle",
    """Model Tensor amp arange autograd concat create_parameter device disable_static
    get_device grad io is_compiled_with_cuda jit linspace load matmul mean metric nn no_grad normal
    ones optimizer rand randint randn regularizer reshape save seed set_default_dtype set_device
    static sum summary tensor text to_tensor vision zeros""",
    "is Paddle 2. teachflow supports Paddle 1.8: Fluid (paddle.fluid) and the older paddle.v2.",
    "Use a version of the program for Fluid, or port it to teachflow.nn, which is much like "
    "paddle.nn.",
)


def real_names(owner: str) -> list[str]:
    return surface.real_names_beside(__file__, owner)


def publish(namespace: dict[str, Any]) -> None:
    surface.publish(namespace, real_names)


def alias(package: dict[str, Any], module: ModuleType, *names: str) -> None:
    """Let a package's submodules of these names all be this one module."""
    for name in names:
        sys.modules[f"{package['__name__']}.{name}"] = package[name] = module


def missing_attribute(thing: object, kind: str, name: str) -> AttributeError:
    return surface.missing(kind, name, dir(thing), real_names(kind))
