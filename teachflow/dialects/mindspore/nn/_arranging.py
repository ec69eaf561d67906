"""Layers without weights that pad, resize, encode or shrink their input."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import as_type, promoted, unwrap
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.nn._layer import Applying, Layer
from teachflow.dialects.mindspore.ops import functional as F
from teachflow.ops.norms import safe_norm


class Pad(Layer):
    """With (before, after) more items along each axis: zeros, or a mirror image."""

    paddings: Any
    mode: str = "CONSTANT"

    def construct(self, x: Any) -> Any:
        mode = one_of("mode", self.mode, ["CONSTANT", "REFLECT", "SYMMETRIC"])
        return ops.pad(unwrap(x), self.paddings, mode.lower())


class ZeroPad2d(Layer):
    """`padding` is one number, or (left, right, top, bottom)."""

    _mode = "constant"
    padding: Any

    def construct(self, x: Any) -> Any:
        sides = (self.padding,) * 4 if isinstance(self.padding, int) else self.padding
        return F.pad(x, sides, self._mode)


class ReflectionPad2d(ZeroPad2d):
    _mode = "reflect"


class Upsample(Applying, function=F.interpolate):
    size: Any = None
    scale_factor: Any = None
    mode: str = "nearest"
    align_corners: Any = None
    recompute_scale_factor: Any = None


class OneHot(Layer):
    axis: int = -1
    depth: int = 1
    on_value: float = 1.0
    off_value: float = 0.0
    dtype: Any = float32

    def construct(self, indices: Any) -> Any:
        hot = F.one_hot(indices, self.depth, self.on_value, self.off_value, self.axis)
        return as_type(unwrap(hot), self.dtype)


class ClipByNorm(Layer):
    """Shrunk, if need be, until its length is at most `clip_norm`."""

    axis: Any = None

    def construct(self, x: Any, clip_norm: Any) -> Any:
        values, limit = promoted(x, clip_norm)
        return values * limit / ops.maximum(safe_norm(values, self.axis, True), limit)


__all__ = ["ClipByNorm", "OneHot", "Pad", "ReflectionPad2d", "Upsample", "ZeroPad2d"]
publish(globals())
