"""`mindspore.nn.loss`. Programs import the losses from here, and from `loss.py` inside."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.loss import loss as _loss
from teachflow.dialects.mindspore.nn.loss.loss import *  # noqa: F403

__all__ = _loss.__all__
publish(globals())
