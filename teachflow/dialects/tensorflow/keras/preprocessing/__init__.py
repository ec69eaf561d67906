"""`keras.preprocessing`, where Keras 2 kept its helpers for data."""

from teachflow.dialects.tensorflow.keras._folders import *
from teachflow.dialects.tensorflow.keras._settings import publish_real
from teachflow.dialects.tensorflow.keras.preprocessing import image, sequence, text

publish_real(globals())
