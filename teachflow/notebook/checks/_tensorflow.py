"""The TensorFlow dialect for the checks, imported by name because its names are not typed."""

from importlib import import_module

tf = import_module("teachflow.dialects.tensorflow")
