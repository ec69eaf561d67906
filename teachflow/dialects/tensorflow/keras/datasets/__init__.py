"""Keras's data sets. Each `load_data` gives `(x_train, y_train), (x_test, y_test)`."""

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras.datasets import cifar10, fashion_mnist, imdb, mnist

__all__ = ["cifar10", "fashion_mnist", "imdb", "mnist"]
publish(globals())
