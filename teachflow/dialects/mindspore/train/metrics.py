"""The metrics, under the name that they have had since MindSpore 2."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.metrics import *  # noqa: F403

publish(globals())
