"""A beginner's usual mistakes, and names that are left out: each is told a fix that suits it."""

import numpy as np
import pytest

from teachflow.core.errors import TeachflowError
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.tensorflow import keras

SPARSE, ONE_HOT = "sparse_categorical_crossentropy", "categorical_crossentropy"
Y = np.arange(6) % 2


@pytest.mark.parametrize(
    ("declared", "given", "units", "loss", "labels", "fix"),
    [
        ((4,), (6, 3), 2, SPARSE, Y, "Give the Input the shape of one sample"),
        ((4,), (6, 2, 2), 2, SPARSE, Y, "Reshape the data"),
        ((2, 2), (6, 4), 2, SPARSE, Y, "Reshape the data"),
        ((6,), (6,), 2, SPARSE, Y, "The first axis is the batch"),
        ((2, 2), (6, 2, 2), 2, SPARSE, Y, "Add Flatten"),
        ((3, 2), (6, 3, 2), 2, ONE_HOT, np.eye(2)[Y], "Add Flatten"),
        ((3, 2), (6, 3, 2), 2, ONE_HOT, np.zeros((6, 3)), "use sparse_categorical"),
        ((4,), (6, 4), 2, ONE_HOT, Y[:, None], "use sparse_categorical"),
        ((4,), (6, 4), 2, SPARSE, np.eye(2)[Y], "use categorical"),
        ((4,), (6, 4), 3, ONE_HOT, np.eye(2)[Y], "one unit for each column"),
        ((4,), (6, 4), 1, SPARSE, Y, "use binary_crossentropy"),
        ((4,), (6, 4), 2, SPARSE, np.array(["cat", "dog"])[Y], "StringLookup"),
    ],
)
def test_data_that_does_not_suit_the_model(declared, given, units, loss, labels, fix):
    model = keras.Sequential([keras.Input(declared), keras.layers.Dense(units, "sigmoid")])
    model.compile("sgd", loss)
    with pytest.raises(TeachflowError, match=fix):
        model.fit(np.ones(given), labels, verbose=0)


def test_layers_outside_a_list_are_not_dropped():
    with pytest.raises(TeachflowError, match="one list of layers"):
        keras.Sequential(keras.layers.Dense(3), keras.layers.Dense(2))


def test_the_class_accuracy_does_not_take_scores():
    with pytest.raises(TeachflowError, match=r"metrics=\['accuracy'\]"):
        keras.metrics.Accuracy()([0, 1], [[0.9, 0.1], [0.2, 0.8]])


def test_names_that_are_left_out_have_a_way_forward():
    with pytest.raises(TeachflowError, match=r"pandas\.read_csv"):
        tf.data.experimental.make_csv_dataset("train.csv", 5)
    with pytest.raises(TeachflowError, match="no pretrained"):
        keras.applications.VGG16()
