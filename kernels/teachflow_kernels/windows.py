"""The pixels that a sliding window sees, which is the geometry that convolution and pooling share.

Pictures come and go as (batch, channels, height, width). In between, the kernels keep the batch
last: a row of a window is then one long run of memory instead of a few pixels, which is much
faster to copy. Results are views that keep this order, so the next layer need not copy them.
"""

from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

from teachflow_kernels.arrays import Array, array_module

Pair = tuple[int, int]
# ((top, bottom), (left, right)), or as much as gives one window for every `stride` pixels.
Padding = tuple[Pair, Pair] | Literal["SAME"]


class Slide(NamedTuple):
    """How a window moves along one axis of a picture."""

    length: int  # of the picture
    size: int  # of the window
    stride: int
    dilation: int  # the distance between the window's cells
    before: int  # padding
    after: int

    @property
    def reach(self) -> int:
        return (self.size - 1) * self.dilation + 1

    @property
    def stops(self) -> int:
        """How many times the window fits: the length of the result."""
        return (self.before + self.length + self.after - self.reach) // self.stride + 1

    def under(self, cell: int) -> slice:
        """The padded positions that one cell of the window visits."""
        first = cell * self.dilation
        return slice(first, first + (self.stops - 1) * self.stride + 1, self.stride)


class Window(NamedTuple):
    down: Slide
    across: Slide

    def cells(self) -> Iterator[tuple[slice, slice, slice]]:
        """For each cell in reading order, the index of all that it sees in `padded` pictures."""
        for row, column in product(range(self.down.size), range(self.across.size)):
            yield slice(None), self.down.under(row), self.across.under(column)

    def padded(self, x: Array, fill: float = 0) -> Array:
        """The pictures with the batch last, inside their padding."""
        if not any(along.before or along.after for along in self):
            return batch_last(x)
        canvas = self.canvas(x, x.shape[1], fill)
        self.cropped(canvas)[...] = x
        return canvas

    def canvas(self, like: Array, channels: int, fill: float = 0) -> Array:
        """Blank padded pictures, one for each sample of `like`."""
        height, width = (along.before + along.length + along.after for along in self)
        return array_module(like).full((channels, height, width, len(like)), fill, like.dtype)

    def cropped(self, padded: Array) -> Array:
        """The opposite of `padded`, as a view."""
        rows, columns = (slice(along.before, along.before + along.length) for along in self)
        return batch_first(padded[:, rows, columns])


def slide(
    axis: int,
    length: int,
    size: int,
    stride: Pair,
    padding: Padding,
    dilation: Pair = (1, 1),
    ceil_mode: bool = False,
) -> Slide:
    """Along axis 0 (down) or 1 (across). With `ceil_mode` the last window may hang over."""
    bare = Slide(length, size, stride[axis], dilation[axis], 0, 0)
    if padding == "SAME":
        last_start = (length - 1) // bare.stride * bare.stride
        total = max(last_start + bare.reach - length, 0)
        before, after = total // 2, total - total // 2
    else:
        before, after = padding[axis]
    if ceil_mode:
        after += (bare.reach - before - length - after) % bare.stride
    return bare._replace(before=before, after=after)


def window_over(
    picture: Pair,
    size: Pair,
    stride: Pair,
    padding: Padding,
    dilation: Pair = (1, 1),
    ceil_mode: bool = False,
) -> Window:
    settings = stride, padding, dilation, ceil_mode
    return Window(*(slide(axis, picture[axis], size[axis], *settings) for axis in (0, 1)))


def batch_last(x: Array) -> Array:
    return array_module(x).ascontiguousarray(x.transpose(1, 2, 3, 0))


def batch_first(x: Array) -> Array:
    return x.transpose(3, 0, 1, 2)
