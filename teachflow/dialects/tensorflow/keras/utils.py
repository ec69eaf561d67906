"""`keras.utils`: the helpers around a model."""

from teachflow.dialects.tensorflow._names import publish

__all__: list[str] = []
publish(globals())
