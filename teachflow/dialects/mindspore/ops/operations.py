"""`ops.operations`, known as `P`: operators as classes. Make an instance, then call that."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.ops._array_primitives import *
from teachflow.dialects.mindspore.ops._math_primitives import *
from teachflow.dialects.mindspore.ops._network_primitives import *
from teachflow.dialects.mindspore.ops._summaries import *
from teachflow.dialects.mindspore.ops.primitive import Primitive

publish(globals())
