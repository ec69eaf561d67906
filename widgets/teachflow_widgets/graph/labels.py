"""Finds a place for a wire's label that no wire runs through.

Graphviz keeps room for a label to the right of its wire's middle, but a slanting wire cuts across
that room. Such a label moves to the nearest clear spot that is still beside its own wire.
"""

from collections.abc import Sequence

import numpy as np

from teachflow_widgets.numbers import Array

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom
INDENT, HALF_HEIGHT = 7, 11  # of a label's two lines, from the point that it is placed by
REACH = 14  # the farthest that a label may be from its wire


def label_box(at: Point, width: float) -> Box:
    return at[0] + INDENT, at[1] - HALF_HEIGHT, at[0] + width, at[1] + HALF_HEIGHT


def points_along(curve: Sequence[Point]) -> Array:
    """Points a few pixels apart, along cubic Bézier segments."""
    parts = []
    for start in range(0, len(curve) - 1, 3):
        a, b, c, d = np.array(curve[start : start + 4])
        t = np.linspace(0, 1, 4 + int(np.abs(d - a).sum()) // 4)[:, None]
        parts.append((1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d)
    return np.concatenate(parts)


def clear_spot(
    at: Point, width: float, own: Array, wires: Array, boxes: Sequence[Box]
) -> Point | None:
    """`own` and `wires` are points along its wire and along all of them. `boxes` are in the way."""
    around = (width + 80, 45)
    own, wires = (points[(np.abs(points - at) < around).all(axis=1)] for points in (own, wires))
    if _gaps(np.array([label_box(at, width)]), wires)[0] > 2:
        return at
    shifts = np.mgrid[-width - 50 : 60 : 3, -16:17:2].reshape(2, -1).T
    spots = np.array(label_box(at, width)) + np.tile(shifts, 2)
    to_own = _gaps(spots, own)
    beside = (to_own > 3) & (to_own < REACH)
    shifts, spots, to_own = shifts[beside], spots[beside], to_own[beside]
    near = np.array([box for box in boxes if box[1] - 40 < at[1] < box[3] + 40]).reshape(-1, 4)
    overlaps = (spots[:, None, :2] < near[:, 2:]) & (spots[:, None, 2:] > near[:, :2])
    # With another wire nearer than its own, it would seem to name that one.
    clear = _gaps(spots, wires) >= to_own
    shifts = shifts[clear & ~overlaps.all(axis=2).any(axis=1)]
    if not len(shifts):
        return None
    right, down = shifts[np.abs(shifts).sum(axis=1).argmin()]
    return at[0] + float(right), at[1] + float(down)


def _gaps(boxes: Array, points: Array) -> Array:
    """How far each box is from the nearest of the points."""
    (left, top, right, bottom), (x, y) = boxes.T[:, :, None], points.T
    outside = np.maximum(np.maximum(left - x, x - right), np.maximum(top - y, y - bottom))
    gaps: Array = outside.min(axis=1, initial=np.inf)
    return gaps
