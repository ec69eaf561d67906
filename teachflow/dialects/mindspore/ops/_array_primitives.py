"""The primitives that make, reshape, join and pick from tensors."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import unwrap
from teachflow.dialects.mindspore.ops import _arranging, _random
from teachflow.dialects.mindspore.ops import _arrays as F
from teachflow.dialects.mindspore.ops.primitive import Primitive, primitive
from teachflow.ops.shapes import checked_axis

Cast, DType = primitive("Cast", F.cast), primitive("DType", F.dtype)
Shape, Rank, Size = (
    primitive("Shape", F.shape),
    primitive("Rank", F.rank),
    primitive("Size", F.size),
)
Zeros, Ones, Fill = (
    primitive("Zeros", F.zeros),
    primitive("Ones", F.ones),
    primitive("Fill", F.fill),
)
ZerosLike, OnesLike = primitive("ZerosLike", F.zeros_like), primitive("OnesLike", F.ones_like)
Reshape, Transpose = primitive("Reshape", F.reshape), primitive("Transpose", F.transpose)
ExpandDims, Tile = primitive("ExpandDims", F.expand_dims), primitive("Tile", F.tile)
Flatten = primitive("Flatten", lambda input_x: F.reshape(input_x, (F.shape(input_x)[0], -1)))
Select, Eye = primitive("Select", F.select), primitive("Eye", F.eye)
GatherNd, ScatterNd = primitive("GatherNd", F.gather_nd), primitive("ScatterNd", F.scatter_nd)
Squeeze, Stack = primitive("Squeeze", F.squeeze, axis=()), primitive("Stack", F.stack, axis=0)
Gather = primitive("Gather", F.gather, batch_dims=0)
OneHot = primitive("OneHot", F.one_hot, axis=-1)
TopK = primitive("TopK", F.topk, sorted=True)
_MASKS = ["begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"]
StridedSlice = primitive("StridedSlice", F.strided_slice, **dict.fromkeys(_MASKS, 0))


Sort = primitive("Sort", _arranging.sort, axis=-1, descending=False)
GatherD = primitive("GatherD", _arranging.gather_elements)
UnsortedSegmentSum = primitive("UnsortedSegmentSum", _arranging.unsorted_segment_sum)
StandardNormal = primitive("StandardNormal", _random.standard_normal)


class Pad(Primitive):
    """With (before, after) zeros along each axis."""

    paddings: Any

    def __call__(self, input_x: Any) -> Any:
        return ops.pad(unwrap(input_x), self.paddings)


class BroadcastTo(Primitive):
    shape: Any

    def __call__(self, input_x: Any) -> Any:
        return F.broadcast_to(input_x, self.shape)


class Concat(Primitive):
    axis: int = 0

    def __call__(self, tensors: Any) -> Any:
        return F.concat(tensors, self.axis)


class Split(Primitive):
    """Into so many equal parts."""

    axis: int = 0
    output_num: int = 1

    def __call__(self, input_x: Any) -> Any:
        length = F.shape(input_x)[checked_axis(self.axis, F.rank(input_x))]
        if self.output_num < 1 or length % self.output_num:
            raise ShapeError(f"Split: a size of {length} makes no {self.output_num} equal parts.")
        return F.split(input_x, length // self.output_num, self.axis)


GatherV2, Pack = Gather, Stack  # their names in MindSpore 1.0

__all__ = [
    "BroadcastTo", "Cast", "Concat", "DType", "ExpandDims", "Eye", "Fill", "Flatten", "Gather",
    "GatherD", "GatherNd", "GatherV2", "OneHot", "Ones", "OnesLike", "Pack", "Pad", "Rank",
    "Reshape", "ScatterNd", "Select", "Shape", "Size", "Sort", "Split", "Squeeze", "Stack",
    "StandardNormal", "StridedSlice", "Tile", "TopK", "Transpose", "UnsortedSegmentSum", "Zeros",
    "ZerosLike",
]  # fmt: skip
publish(globals())
