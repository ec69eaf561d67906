"""MindSpore, in the spellings of 1.0 and of 2. Start with `_tensor.py`, then `nn/cell.py`."""

# isort: skip_file

from teachflow.dialects.mindspore import common, communication, context, ops, nn, train, dataset
from teachflow.dialects.mindspore import amp, numpy
from teachflow.dialects.mindspore._compiling import jit
from teachflow.dialects.mindspore._gradients import get_grad, grad, value_and_grad
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor, tensor
from teachflow.dialects.mindspore.common import dtype
from teachflow.dialects.mindspore.common.parameter import Parameter, ParameterTuple
from teachflow.dialects.mindspore.common.seed import get_seed, set_seed
from teachflow.dialects.mindspore.common.dtype import *
from teachflow.dialects.mindspore.context import *
from teachflow.dialects.mindspore.train.model import Model
from teachflow.dialects.mindspore.train.callback import *
from teachflow.dialects.mindspore.train.serialization import *
from teachflow.dialects.mindspore.train.summary import SummaryRecord

__version__ = "2.10.0"
ms_function = jit

# Whatever is imported above is public, so a new name needs only its import.
publish(globals())
