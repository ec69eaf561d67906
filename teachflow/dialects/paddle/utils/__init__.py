"""Paddle's utilities, of which programs use only the plotter."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.utils import plot
from teachflow.dialects.paddle.utils.plot import Ploter

__all__ = ["Ploter", "plot"]
publish(globals())
