"""Imports an optional package, or says which extra installs it."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from teachflow.core.errors import TeachflowError


class MissingExtra(TeachflowError, ModuleNotFoundError):
    """An optional dependency is not installed."""

    def __str__(self) -> str:
        return f"{self.problem}\n{self.fix}"


def how_to_install(extra: str) -> str:
    """An environment that uv made has no pip, and a pip on the PATH would install elsewhere."""
    pip = "pip" if find_spec("pip") else "uv pip"
    return f'Install it with: {pip} install "teachflow[{extra}]"'


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module of an optional extra: `import_extra("onnx", "onnx", "Exporting")`."""
    package = module.partition(".")[0]
    if find_spec(package) is None:  # one that is there but broken raises its own error
        raise MissingExtra(f"{purpose} needs the package {package}.", how_to_install(extra))
    return import_module(module)
