"""Where MindSpore keeps `jit`, which 1.0 calls `ms_function`. Ours is in `../_compiling.py`."""

from teachflow.dialects.mindspore._compiling import jit
from teachflow.dialects.mindspore._names import publish

ms_function = jit

publish(globals())
