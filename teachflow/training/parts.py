"""How does a network know its layers? They are its attributes, and theirs, and so on down."""

from collections.abc import Iterator
from typing import Any


def own_parts(owner: object, kind: type) -> list[tuple[str, Any]]:
    """The attributes of this kind, with their names, in the order in which they were set."""
    return [(name, part) for name, part in vars(owner).items() if isinstance(part, kind)]


def tree_of(
    root: object, kind: type, path: str = "", seen: set[int] | None = None
) -> Iterator[tuple[str, Any]]:
    """The root and then each part below it, once, with its path, such as `head.1`."""
    seen = set() if seen is None else seen
    if id(root) not in seen:
        seen.add(id(root))
        yield path, root
        for name, part in own_parts(root, kind):
            yield from tree_of(part, kind, joined(path, name), seen)


def joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
