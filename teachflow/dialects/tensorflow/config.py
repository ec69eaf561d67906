"""Which settings does TensorFlow have for the whole program?"""

from teachflow.dialects.tensorflow._function import functions_run_eagerly, run_functions_eagerly
from teachflow.dialects.tensorflow._names import publish

__all__ = ["functions_run_eagerly", "run_functions_eagerly"]
publish(globals())
