"""Lets an object show itself without importing the views, which register with this module."""

from collections.abc import Callable
from os import PathLike
from typing import Any

# The upper layers set these when `teachflow` is imported: `views/` two, and `dialects/` the last.
show: Callable[[Any], Any] = NotImplemented
op_help: Callable[[Any], str] = NotImplemented
model_at: Callable[[str | PathLike[str]], Any] = NotImplemented


class ShowsItself:
    def _repr_mimebundle_(self, **options: Any) -> Any:
        return show(self)._repr_mimebundle_(**options)


class SavesItsView(ShowsItself):
    def save(self, path: str | PathLike[str]) -> None:
        """Write the view as a page that works offline (.html), or as a picture (.svg, .png)."""
        show(self).save(path)


class ShowsItsHelp:
    def getdoc(self) -> str:
        """What `op?` and `op??` show in a notebook: the formula, the kernel and the gradient."""
        return op_help(self)

    def hide_source(self) -> None:
        """IPython's `op??` shows the source of the op's class, unless the op says that it wraps
        something built in, which has none. Then it shows `getdoc()`."""
        self.__wrapped__ = self.__call__.__call__  # type: ignore[operator]
