"""Keras's data sets. Each `load_data` gives `(x_train, y_train), (x_test, y_test)`."""

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras.datasets import (
    boston_housing,
    cifar10,
    fashion_mnist,
    imdb,
    mnist,
    reuters,
)

__all__ = ["boston_housing", "cifar10", "fashion_mnist", "imdb", "mnist", "reuters"]
publish(globals())
