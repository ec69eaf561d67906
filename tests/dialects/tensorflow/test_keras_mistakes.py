"""A beginner's usual mistakes, and names that are left out: each is told a fix that suits it."""

import pytest

from teachflow.core.errors import TeachflowError
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.tensorflow import keras


def test_names_that_are_left_out_have_a_way_forward():
    with pytest.raises(TeachflowError, match=r"pandas\.read_csv"):
        tf.data.experimental.make_csv_dataset("train.csv", 5)
    with pytest.raises(TeachflowError, match="no pretrained"):
        keras.applications.VGG16()
