"""How does `import paddle` get teachflow? Through the import hook here, once `enable()` adds it.

Each package in this folder is a dialect. It translates names, defaults and printing, and leaves
all the arithmetic to the core.
"""

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from teachflow.core.errors import UnsupportedModule, UsageError

_FRAMEWORKS = ("paddle", "mindspore", "tensorflow")


class _Aliases(MetaPathFinder, Loader):
    """Answers for `paddle.x.y` with the very module `teachflow.dialects.paddle.x.y`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in _FRAMEWORKS:
            return None
        if importlib.util.find_spec(f"{__name__}.{name}") is None:
            raise UnsupportedModule(
                f"teachflow has no module {name}.", "The docs list what each dialect covers."
            )
        return ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(f"{__name__}.{module.__name__}")


_aliases = _Aliases()


def enable() -> None:
    """From now on, serve the imports `paddle`, `mindspore` and `tensorflow` from teachflow."""
    if _aliases in sys.meta_path:
        return
    for name in _FRAMEWORKS:
        if name in sys.modules:
            raise UsageError(
                f"The real {name} is already imported, so teachflow cannot stand in for it.",
                "Restart Python or the kernel, and enable teachflow before that import.",
            )
    sys.meta_path.insert(0, _aliases)
