"""`tf.math`: elementwise functions and reductions. The commonest are also at the top of `tf`."""

from teachflow.dialects.tensorflow import _elementwise, _reductions
from teachflow.dialects.tensorflow._elementwise import *
from teachflow.dialects.tensorflow._joining import add_n
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._reductions import *
from teachflow.dialects.tensorflow._selecting import top_k
from teachflow.dialects.tensorflow.nn import l2_normalize, log_softmax, softmax

__all__ = ["add_n", "l2_normalize", "log_softmax", "softmax", "top_k"]
__all__ += _elementwise.__all__
__all__ += _reductions.__all__
publish(globals())
