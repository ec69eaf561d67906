"""`mindspore.ops`: operators as classes (`operations`) and as functions (`functional`)."""

from teachflow.dialects.mindspore._gradients import GradOperation
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.ops import _methods, functional
from teachflow.dialects.mindspore.ops.functional import *

publish(globals())
