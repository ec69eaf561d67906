"""How is a tensor made? From Python values, or from nothing but a shape."""

from typing import Any

from teachflow.dialects.tensorflow._tensor import operation, unwrap


@operation
def constant(value: Any, dtype: Any = None) -> Any:
    """A tensor from numbers, strings, lists or an array."""
    return unwrap(value, dtype)
