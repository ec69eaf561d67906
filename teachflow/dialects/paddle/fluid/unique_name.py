"""Where does a name like `fc_0.w_0` come from? From one counter for each stem, in the process."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from teachflow.core.session import on_reset
from teachflow.dialects.paddle._names import publish

__all__ = ["generate", "guard"]


class UniqueNameGenerator:
    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        self.ids: Counter[str] = Counter()

    def __call__(self, key: str) -> str:
        self.ids[key] += 1
        return f"{self.prefix}{key}_{self.ids[key] - 1}"


_generator = UniqueNameGenerator()


def generate(key: str) -> str:
    """`key_0` the first time, then `key_1`, and so on."""
    return _generator(key)


def _switch(new_generator: UniqueNameGenerator | None = None) -> UniqueNameGenerator:
    """Use other counters, or fresh ones, from now on. Returns the old ones."""
    global _generator
    old, _generator = _generator, new_generator or UniqueNameGenerator()
    return old


@contextmanager
def guard(new_generator: UniqueNameGenerator | str | None = None) -> Iterator[None]:
    """Count from zero inside. A string goes in front of every name."""
    old = _switch(
        UniqueNameGenerator(new_generator) if isinstance(new_generator, str) else new_generator
    )
    try:
        yield
    finally:
        _switch(old)


on_reset.append(_switch)
publish(globals())
