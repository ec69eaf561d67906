"""`ops.functional`: operators as plain functions, which need no instance."""

from functools import partial

from teachflow.dialects.mindspore._gradients import get_grad, grad, value_and_grad
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.ops._arranging import *
from teachflow.dialects.mindspore.ops._arrays import *
from teachflow.dialects.mindspore.ops._effects import *
from teachflow.dialects.mindspore.ops._layers import *
from teachflow.dialects.mindspore.ops._losses import *
from teachflow.dialects.mindspore.ops._maths import *
from teachflow.dialects.mindspore.ops._products import *
from teachflow.dialects.mindspore.ops._random import *
from teachflow.dialects.mindspore.ops._reductions import *

publish(globals())
