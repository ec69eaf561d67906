"""Where MindSpore keeps `Tensor`. Ours is in `../_tensor.py`."""

from teachflow.dialects.mindspore._tensor import Tensor, tensor

__all__ = ["Tensor", "tensor"]
