"""Tensors that share their elements with another, as `x[0]` and `x.T` do with `x`.

Core tensors never change, so nothing is really shared. A view remembers how it was taken, and
`ops/_indexing.py` repeats each write on the tensors that it concerns.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from teachflow.core.program import current_block
from teachflow.core.tensor import Tensor

Take = Callable[[Tensor], Tensor]
View = TypeVar("View", bound="Sharing")


class Origin(NamedTuple):
    base: Callable[[], Any]  # gives the tensor that the view was taken from, or None if it is gone
    take: Take
    follows: bool  # whether writes to the base show in the view


class Sharing:
    _origin: Origin | None = None
    _views: weakref.WeakValueDictionary[int, Any] | None = None

    def _share_with(self, view: View, take: Take | None, follows: bool = True) -> View:
        if take:  # a copy must not keep its base alive, or `x = x[order]` would pile them up
            view._origin = Origin((lambda: self) if follows else weakref.ref(self), take, follows)
        if not current_block():
            if self._views is None:
                self._views = weakref.WeakValueDictionary()
            self._views[id(view)] = view
        return view

    def _refresh_views(self) -> None:
        bases: list[Any] = [] if current_block() else [self]
        for base in bases:
            for view in list(base._views.values()) if base._views else ():
                if view._origin and view._origin.follows:
                    view._core = view._origin.take(base._core)
                if not view._origin or view._origin.follows:
                    bases.append(view)

    def _stop_sharing(self) -> None:
        """Its views keep the old elements when it gets new ones as a whole."""
        for view in list(self._views.values()) if self._views else ():
            view._leave_base_()
        self._origin = self._views = None

    def _leave_base_(self) -> None:
        self._origin = None
