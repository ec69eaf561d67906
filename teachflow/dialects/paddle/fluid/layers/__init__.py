"""Layers: functions that append operators to the default Program, and return their results."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.layers.arithmetic import *
from teachflow.dialects.paddle.fluid.layers.arrays import *
from teachflow.dialects.paddle.fluid.layers.classification import *
from teachflow.dialects.paddle.fluid.layers.control_flow import *
from teachflow.dialects.paddle.fluid.layers.dense import *
from teachflow.dialects.paddle.fluid.layers.inputs import *
from teachflow.dialects.paddle.fluid.layers.lookups import *
from teachflow.dialects.paddle.fluid.layers.pictures import *
from teachflow.dialects.paddle.fluid.layers.printing import *
from teachflow.dialects.paddle.fluid.layers.schedules import *
from teachflow.dialects.paddle.fluid.layers.sequences import *
from teachflow.dialects.paddle.fluid.layers.shaping import *
from teachflow.dialects.paddle.fluid.layers.training_modes import *

__all__ = [name for name, value in globals().items() if callable(value) and value is not publish]
publish(globals())
