"""When does one trace serve two calls? When their keys are equal."""

from typing import Any

from teachflow.core.literals import is_tensor
from teachflow.core.tensor import Spec


def call_key(value: Any) -> Any:
    """Equal for two arguments if one trace serves both."""
    if isinstance(value, dict):
        return dict, frozenset((key, call_key(item)) for key, item in value.items())
    if isinstance(value, list | tuple) and not isinstance(value, Spec):
        return type(value), tuple(map(call_key, value))
    if isinstance(value, set):
        return set, frozenset(value)
    if is_tensor(value):  # a variable, whose == compares numbers
        return _Same(value)
    try:
        hash(value)
    except TypeError:
        return _Same(value)
    return repr(value) if type(value) is float else (type(value), value)  # NaN is not == itself


class _Same:
    """A key for one very object, which it keeps alive so that no other takes its id."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)
