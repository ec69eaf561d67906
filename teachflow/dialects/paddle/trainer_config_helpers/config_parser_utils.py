"""Forgetting a v2 network, so that a program can build a second with the same names."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._graph import layers

__all__ = ["reset_parser"]


def reset_parser() -> None:
    """Forget every layer, so that automatic names count from 0 again."""
    layers.clear()


publish(globals())
