"""Tells a program plainly when it asks a dialect for a name or an argument that it lacks."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, NoReturn

from teachflow.core.arguments import refuse_unless_default as refuse_unless_default
from teachflow.core.arguments import refuse_wrong_arguments as refuse_wrong_arguments
from teachflow.core.errors import UnsupportedName, UsageError, suggestion
from teachflow.core.session import on_reset
from teachflow.core.source import warn

_noted: set[str] = set()
on_reset.append(_noted.clear)
_left_out: dict[str, Callable[[], UnsupportedName]] = {}


def leave_out(owner: str, names: str, reason: str, fix: str) -> None:
    """Have these names refused with a reason and a fix of their own."""
    for name in names.split():
        problem = f"{owner}.{name} {reason}"
        _left_out[f"{owner}.{name}"] = functools.partial(UnsupportedName, problem, fix)


def refusing(problem: str, fix: str) -> Callable[..., NoReturn]:
    """A name that can be imported, so that the others on its line can, but not called."""

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise UsageError(problem, fix)

    return refuse


def real_names_beside(module_file: str, owner: str) -> list[str]:
    """What a module or class has in the real framework, by the table that lies in its dialect."""
    lines = Path(module_file).with_name("real_names.txt").read_text(encoding="utf-8").splitlines()
    return next((line.split()[1:] for line in lines if line.startswith(f"{owner}:")), [])


def missing(owner: str, name: str, ours: Iterable[str], real: Collection[str]) -> UnsupportedName:
    """Tell a name that only the real framework has from a misspelt one."""
    if f"{owner}.{name}" in _left_out:
        return _left_out[f"{owner}.{name}"]()
    if name in real:
        return UnsupportedName(
            f"{owner}.{name} exists in the real framework, but teachflow does not have it.",
            "The docs list what each dialect covers.",
        )
    public = [known for known in ours if not known.startswith("_")]
    return UnsupportedName(f"{owner} has no {name!r}.", suggestion(name, public))


def publish(namespace: dict[str, Any], real_names: Callable[[str], Collection[str]]) -> None:
    """Make a module refuse unknown names, and its `__all__` refuse unknown arguments."""
    owner = namespace["__name__"].removeprefix("teachflow.dialects.")

    def __getattr__(name: str) -> Any:
        raise missing(owner, name, namespace["__all__"], real_names(owner))

    namespace["__getattr__"] = __getattr__
    namespace["__dir__"] = lambda: namespace["__all__"]  # Tab must not offer the module's imports
    for name in namespace["__all__"]:
        thing = namespace[name]
        if inspect.isfunction(thing) and not hasattr(thing, "_is_strict"):
            namespace[name] = strict(thing, name)
        elif inspect.isclass(thing) and thing.__module__ == namespace["__name__"]:
            near = [base for base in thing.__mro__[::-1] if base.__module__ == thing.__module__]
            inherited = {k: m for base in near for k, m in vars(base).items() if k == "__init__"}
            for key, method in (inherited | dict(vars(thing))).items():
                checked = not inspect.isfunction(method) or hasattr(method, "_is_strict")
                if not checked and (key == "__init__" or key[0] != "_"):
                    setattr(thing, key, strict(method, f"{name}.{key}".removesuffix(".__init__")))


def strict(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            refuse_wrong_arguments(error, function, name)
            raise

    vars(call)["_is_strict"] = True
    return call


def note_quirk(message: str) -> None:
    """Point out, once, a surprise of the real framework that its dialect copies."""
    if message not in _noted:
        _noted.add(message)
        warn(message)
