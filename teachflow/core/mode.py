"""The mode: which Program, Place, tapes and views are open around the code that is running.

Each is a Stack in a context variable, so a `with` block in one thread or asyncio task changes
nothing for another.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")


class Stack(Generic[Item]):
    """What is open, innermost last. `get()` gives it as a tuple."""

    def __init__(self, name: str) -> None:
        self._variable: ContextVar[tuple[Item, ...]] = ContextVar(name, default=())
        self.get, self.set = self._variable.get, self._variable.set

    def innermost(self, otherwise: Item) -> Item:
        items = self.get()
        return items[-1] if items else otherwise

    def push(self, item: Item, outermost: bool = False) -> None:
        self._variable.set((item, *self.get()) if outermost else (*self.get(), item))

    def pop(self) -> None:
        self._variable.set(self.get()[:-1])

    def remove(self, item: Item) -> None:
        """Close one that may not be the innermost."""
        self._variable.set(tuple([other for other in self.get() if other is not item]))

    def pushed(self, item: Item) -> AbstractContextManager[Item]:
        return self.holding((*self.get(), item), item)

    def emptied(self) -> AbstractContextManager[None]:
        """Inside, nothing of this kind is open."""
        return self.holding(())

    @contextmanager
    def holding(self, items: tuple[Item, ...], result: Any = None) -> Iterator[Any]:
        """Inside, just these are open."""
        before = self.get()
        try:
            self._variable.set(items)
            yield result
        finally:
            self._variable.set(before)


keeps_history: Stack[bool] = Stack("keeps_history")  # of eager results; with none, they do
# For each `grad` under way, a function that tells whether a tensor depends on its arguments.
differentiations: Stack[Callable[[Any], bool]] = Stack("differentiations")
# While `jit` traces, a function that may refuse to have a variable's array loaded or stored.
value_guards: Stack[Callable[[Any, str], None]] = Stack("value_guards")
# Each is told of every call of a module: the module, its arguments and its result.
call_listeners: Stack[Callable[[Any, Any, Any], object]] = Stack("call_listeners")
