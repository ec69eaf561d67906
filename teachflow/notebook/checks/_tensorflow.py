"""Where do the checks get TensorFlow? By name, as `notebook` imports no dialect itself."""

from importlib import import_module

tf = import_module("teachflow.dialects.tensorflow")
