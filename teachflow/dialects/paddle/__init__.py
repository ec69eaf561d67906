"""PaddlePaddle 1.8.5, as far as its tutorials go. Start with `fluid/__init__.py`."""

from teachflow.dialects.paddle import _old_aliases, dataset, fluid, reader
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.reader import batch

__version__ = "1.8.5"
__all__ = ["batch", "dataset", "fluid", "reader"]
publish(globals())
_old_aliases.restore()
