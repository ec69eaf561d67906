"""PaddlePaddle 1.8.5, as far as its tutorials go. Start with `fluid/__init__.py`."""

from teachflow.dialects.paddle import _old_aliases, dataset, fluid, reader, utils
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.reader import batch

__version__ = "1.8.5"


def enable_static() -> None:
    """A hint. Paddle 2 needs it before a Fluid program, and here that mode is the default."""


__all__ = ["batch", "dataset", "enable_static", "fluid", "reader", "utils"]
publish(globals())
_old_aliases.restore()
