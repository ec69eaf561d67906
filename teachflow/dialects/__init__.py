"""The import hook that answers `import paddle` with teachflow, once `enable()` has added it.

Each package in this folder is a dialect. It translates names, defaults and printing, and leaves
all the arithmetic to the core.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from teachflow.core import display, place
from teachflow.core.errors import UnsupportedModule, UnsupportedName, UsageError
from teachflow.dialects.saved import model_at

_FRAMEWORKS = ("paddle", "mindspore", "tensorflow", "keras")

display.model_at = model_at


class _Aliases(MetaPathFinder, Loader):
    """Answers for `paddle.x.y` with the very module `teachflow.dialects.paddle.x.y`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # `from paddle import x` asks for a missing x under our own name, so look at both.
        alias = name.removeprefix(f"{__name__}.")
        if alias.partition(".")[0] not in _FRAMEWORKS:
            return None
        ours = _ours(alias)
        exists = alias == "keras" or ours in sys.modules
        if not exists and PathFinder.find_spec(ours, path or __path__) is None:
            raise _no_module(alias)
        return ModuleSpec(name, self) if name == alias else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_ours(module.__name__))


def _ours(name: str) -> str:
    return f"{__name__}.{'tensorflow.' * name.startswith('keras')}{name}"


def _no_module(name: str) -> UnsupportedModule:
    parent, _, child = name.rpartition(".")
    try:
        if parent:
            getattr(sys.modules[_ours(parent)], child)
    except UnsupportedName as error:
        return UnsupportedModule(error.problem, error.fix)
    return UnsupportedModule(f"teachflow has no module {name}.", "The docs list what it covers.")


_aliases = _Aliases()


def enable(cpu: bool | None = None) -> None:
    """From now on, teachflow serves `import paddle`, `mindspore`, `tensorflow` and `keras`.

    After `cpu=True`, a program that asks for a GPU or an Ascend processor gets the CPU.
    """
    if cpu is not None:
        place.cpu_only = cpu
    if _aliases in sys.meta_path:
        return
    for name in _FRAMEWORKS:
        if name in sys.modules:
            raise UsageError(
                f"The real {name} is already imported, so teachflow cannot stand in for it.",
                "Restart Python or the kernel, and enable teachflow before that import.",
            )
    sys.meta_path.insert(0, _aliases)
    # TensorBoard would take our `tensorflow` for the real one. This module tells it to do without.
    sys.modules["tensorboard.compat.notf"] = ModuleType("tensorboard.compat.notf")
