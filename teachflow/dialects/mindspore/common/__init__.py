"""`mindspore.common`: Tensor, Parameter, the dtypes and the initializers."""

# isort: skip_file

from teachflow.dialects.mindspore.common import api, dtype, initializer, parameter, tensor
from teachflow.dialects.mindspore._compiling import jit
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.common.dtype import *
from teachflow.dialects.mindspore.common.parameter import Parameter, ParameterTuple
from teachflow.dialects.mindspore.common.seed import get_seed, set_seed

publish(globals())
