"""`keras.layers`. Start with `../_layer.py`, and then `_core.py`."""

from teachflow.dialects.tensorflow.keras._layer import Layer
from teachflow.dialects.tensorflow.keras._settings import publish_family
from teachflow.dialects.tensorflow.keras.layers._attention import *
from teachflow.dialects.tensorflow.keras.layers._core import *
from teachflow.dialects.tensorflow.keras.layers._lookups import *
from teachflow.dialects.tensorflow.keras.layers._normalization import *
from teachflow.dialects.tensorflow.keras.layers._pictures import *
from teachflow.dialects.tensorflow.keras.layers._recurrent import *
from teachflow.dialects.tensorflow.keras.layers._shaping import *
from teachflow.dialects.tensorflow.keras.layers._windows import *

publish_family(globals(), "models")
