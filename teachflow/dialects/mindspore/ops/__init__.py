"""`mindspore.ops`: operators as classes (`operations`) and as functions (`functional`)."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.ops import _methods, composite, functional, operations
from teachflow.dialects.mindspore.ops.composite import *
from teachflow.dialects.mindspore.ops.functional import *
from teachflow.dialects.mindspore.ops.operations import *
from teachflow.dialects.mindspore.ops.primitive import constexpr

publish(globals())
