"""Layers: functions that append operators to the default Program, and return their results."""

import sys

from teachflow.dialects.paddle import _names
from teachflow.dialects.paddle.fluid.layers import (
    learning_rate_scheduler as learning_rate_scheduler,
)
from teachflow.dialects.paddle.fluid.layers.activations import *
from teachflow.dialects.paddle.fluid.layers.arithmetic import *
from teachflow.dialects.paddle.fluid.layers.arrays import *
from teachflow.dialects.paddle.fluid.layers.blocks import *
from teachflow.dialects.paddle.fluid.layers.cells import *
from teachflow.dialects.paddle.fluid.layers.classification import *
from teachflow.dialects.paddle.fluid.layers.decoding import *
from teachflow.dialects.paddle.fluid.layers.dense import *
from teachflow.dialects.paddle.fluid.layers.inputs import *
from teachflow.dialects.paddle.fluid.layers.lookups import *
from teachflow.dialects.paddle.fluid.layers.normalization import *
from teachflow.dialects.paddle.fluid.layers.pictures import *
from teachflow.dialects.paddle.fluid.layers.printing import *
from teachflow.dialects.paddle.fluid.layers.recurrences import *
from teachflow.dialects.paddle.fluid.layers.schedules import *
from teachflow.dialects.paddle.fluid.layers.sequences import *
from teachflow.dialects.paddle.fluid.layers.shaping import *
from teachflow.dialects.paddle.fluid.layers.training_modes import *

__all__ = [name for name, value in globals().items() if callable(value)]
_names.publish(globals())
# Real Fluid keeps them in these modules, and some programs say so.
_names.alias(globals(), sys.modules[__name__], "control_flow", "io", "loss", "nn", "ops", "tensor")
