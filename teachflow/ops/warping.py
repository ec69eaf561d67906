"""Turning, zooming and shifting a batch of pictures, of shape (batch, height, width, channels)."""

from teachflow.core.tensor import Tensor
from teachflow.ops.arithmetic import where
from teachflow.ops.dynamic import arange, sizes_of
from teachflow.ops.functions import floor
from teachflow.ops.padding import folded


def warped(x: Tensor, maps: list[list[Tensor]], mode: str, value: float, nearest: bool) -> Tensor:
    """Each new pixel is read from the place that an affine map gives, counted from the middle.

    `maps` has (a, b, c) for the row and for the column, each of shape (batch, 1, 1), and the place
    is a · row + b · column + c. `mode` and `value` are those of `pad`, for places outside.
    """
    count, height, width, _ = sizes_of(x)
    rows, columns = (arange(n, dtype=x.dtype) for n in (height, width))
    down, across = (rows - rows.mean())[:, None], columns - columns.mean()
    taps = []  # for each axis, the positions to read and their weights
    for (a, b, c), along, length in zip(maps, (rows, columns), (height, width)):
        place = a * down + b * across + c + along.mean()
        low = floor(place + 0.5 * nearest)
        near = [(low, low * 0 + 1)] if nearest else [(low, low + 1 - place), (low + 1, place - low)]
        taps.append([_inside(at.astype("int64"), weight, length, mode) for at, weight in near])
    pictures = arange(count)[:, None, None]
    parts = [(x[pictures, i, j], (u * v)[..., None]) for i, u in taps[0] for j, v in taps[1]]
    first, *others = [
        (pixels - value) * weight if value else pixels * weight for pixels, weight in parts
    ]
    return sum(others, first) + value


def _inside(at: Tensor, weight: Tensor, length: Tensor, mode: str) -> tuple[Tensor, Tensor]:
    inside = folded(at, length, "edge" if mode == "constant" else mode)
    return inside, where(inside == at, weight, 0) if mode == "constant" else weight
