"""Names such as `fc_0.w_0`, which come from one counter for each stem in the process."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from teachflow.core.mode import Stack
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


_outermost = UniqueNameGenerator()
_guards: Stack[UniqueNameGenerator] = Stack("name_guards")


def generate(key: str) -> str:
    """`key_0` the first time, then `key_1`, and so on."""
    return _guards.innermost(_outermost)(key)


@contextmanager
def guard(new_generator: UniqueNameGenerator | str | None = None) -> Iterator[None]:
    """Count from zero inside. A string goes in front of every name."""
    if not isinstance(new_generator, UniqueNameGenerator):
        new_generator = UniqueNameGenerator(new_generator or "")
    with _guards.pushed(new_generator):
        yield


def counts() -> Counter[str]:
    return _guards.innermost(_outermost).ids


on_reset.append(lambda: counts().clear())
publish(globals())
