"""What the modules of every dialect share: a tree of parts, and being called as a named layer.

A module's parts are its attributes, and theirs, and so on down. Each goes by its path, such as
`head.1`. `nn.Module` adds PyTorch's names for all this, and each dialect adds its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Self

from teachflow.core.arguments import refuse_wrong_arguments
from teachflow.core.errors import OutOfRangeError, TeachflowError, WrongTypeError
from teachflow.core.journal import change
from teachflow.core.mode import Stack
from teachflow.core.mode import call_listeners as call_listeners
from teachflow.core.program import open_blocks
from teachflow.core.variable import Variable
from teachflow.core.watch import observers
from teachflow.nn.naming import named


class Tree:
    _weight_type: ClassVar[type] = Variable  # it tells one dialect's modules from another's too
    _tree_path = ""  # from the outermost module that has taken it in
    training = True

    def _own_attributes(self) -> Iterable[tuple[str, Any]]:
        return list(vars(self).items())

    def _named_children(self) -> list[tuple[str, Any]]:
        return [(name, part) for name, part in self._own_attributes() if self._is_kin(part)]

    def _is_kin(self, part: Any) -> bool:
        return isinstance(part, Tree) and part._weight_type is self._weight_type

    def _own_weights(self) -> list[tuple[str, Any]]:
        kind = self._weight_type
        return [(name, part) for name, part in self._own_attributes() if isinstance(part, kind)]

    def _is_trained(self, weight: Any) -> bool:
        return bool(weight.trainable)

    def _walk_modules(self, path: str = "", once: bool = True) -> Iterator[tuple[str, Any]]:
        """This module and all below it. Unless `once`, a shared one comes under each path."""
        return self._walk_unseen(path, once, set())

    def _walk_unseen(self, path: str, once: bool, seen: set[int]) -> Iterator[tuple[str, Any]]:
        if id(self) not in seen:
            seen.add(id(self))
            yield path, self
            for name, child in self._named_children():
                yield from child._walk_unseen(joined(path, name), once, seen)
            if not once:
                seen.remove(id(self))

    def _walk_weights(
        self, path: str = "", once: bool = True, deep: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """Each with its path. A module's own come before its children's."""
        seen: set[int] = set()
        for owner_path, module in self._walk_modules(path, once) if deep else [(path, self)]:
            for name, weight in module._own_weights():
                if id(weight) not in seen or not once:
                    seen.add(id(weight))
                    yield joined(owner_path, name), weight

    def _set_training(self, training: bool) -> None:
        for _, module in self._walk_modules():
            change(module, training=training)

    def _visit(self, function: Callable[[Any], object]) -> Self:
        """Call the function on every module inside, and then on this one."""
        for _, child in self._named_children():
            child._visit(function)
        function(self)
        return self

    def _call_as_layer(
        self, forward: Callable[..., Any], inputs: Any, keywords: Mapping[str, Any]
    ) -> Any:
        """Call it so that its ops, and its errors, are known to belong to this layer."""
        try:
            if observers() or open_blocks.get():
                with self._named_in_views():
                    result = forward(*inputs, **keywords)
            else:
                result = forward(*inputs, **keywords)
        except TeachflowError as error:
            error.layer = error.layer or self._error_title()
            raise
        except TypeError as error:
            method = getattr(forward, "__name__", "")
            refuse_wrong_arguments(error, forward, f"{type(self).__name__}.{method}")
            raise
        for listener in call_listeners.get():
            listener(self, [inputs, keywords], result)
        return result

    def _named_in_views(self) -> AbstractContextManager[Any]:
        """Inside, ops belong to this layer."""
        return named(self)

    def _known_shapes(self) -> Any:
        """Lists of the shapes of its inputs and of its outputs, if it knows them with no call."""

    def _printed_settings(self) -> str:
        """What printing it shows between the brackets."""
        return ""

    def _error_title(self) -> str:
        settings = self._printed_settings()
        title = f"{type(self).__name__}({settings if len(settings) < 100 else '...'})"
        return f"{self._tree_path}, {title}" if self._tree_path else title

    def _printed(self) -> str:
        settings, name = self._printed_settings(), type(self).__name__
        with _being_printed.pushed(id(self)):
            children = self._printed_children()
        if not children:
            return f"{name}({settings})"
        lines = "\n".join([settings, *children] if settings else children)
        return f"{name}(\n  " + lines.replace("\n", "\n  ") + "\n)"

    def _printed_children(self) -> list[str]:
        above = _being_printed.get()  # a module may keep its parent as an attribute
        return [
            f"({key}): {child!r}" for key, child in self._named_children() if id(child) not in above
        ]


_being_printed: Stack[int] = Stack("being_printed")


class Row(Tree):
    """Modules in a list. They are attributes named "0", "1"..., unless they came with names."""

    def _fill(self, modules: Iterable[Any], names: Iterable[str] = ()) -> None:
        if isinstance(modules, Mapping):
            modules, names = modules.values(), modules
        modules = list(map(self._checked, modules))
        for name, _ in self._named_children():
            delattr(self, name)
        for name, module in zip(list(names) or map(str, range(len(modules))), modules):
            setattr(self, name, module)

    def _checked(self, module: Any) -> Any:
        if not self._is_kin(module):
            if isinstance(module, list | tuple):
                fix = "Unpack the list with *."
            elif isinstance(module, type):
                fix = f"Make one first, with brackets: {module.__name__}(...)."
            elif isinstance(module, Tree):
                fix = "This one is another dialect's. Use layers of one kind."
            else:
                fix = "Use a layer that does the same, or write a class of your own for it."
            raise WrongTypeError(f"A {type(self).__name__} holds layers, not {module!r:.60}.", fix)
        return module

    def _position(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise OutOfRangeError(f"There is no layer number {index} among {len(self)}.")
        return index

    def __iter__(self) -> Iterator[Any]:
        return iter([part for part in vars(self).values() if isinstance(part, Tree)])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return list(self)[self._position(index)]
        part = type(self)()
        vars(part).update(self._named_children()[index], training=self.training)  # their names stay
        return part

    def __setitem__(self, index: int, module: Any) -> None:
        setattr(self, self._named_children()[self._position(index)][0], self._checked(module))

    def __delitem__(self, index: int | slice) -> None:
        children = self._named_children()
        is_numbered = all(name.isdigit() for name, _ in children)
        del children[index if isinstance(index, slice) else self._position(index)]
        self._fill([c for _, c in children], [] if is_numbered else [name for name, _ in children])

    def append(self, module: Any) -> Self:
        number = len(self)
        while str(number) in vars(self):  # those of a slice do not start at "0"
            number += 1
        setattr(self, str(number), self._checked(module))
        return self

    def extend(self, modules: Iterable[Any]) -> Self:
        for module in list(map(self._checked, modules)):
            self.append(module)
        return self

    __iadd__ = extend

    def insert(self, index: int, module: Any) -> None:
        self._fill([*list(self)[:index], module, *list(self)[index:]])

    def _chain(self, x: Any) -> Any:
        for module in self:
            x = module(x)
        return x


def joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
