"""Keras's model.export."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.core.errors import TeachflowError
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.tensorflow import keras
from tests.files.onnx.running import run

layers = keras.layers


def check(model, path, *inputs, **options):
    model.export(path, format="onnx", **options)
    found = run(path, {f"argument_{number}": x for number, x in enumerate(inputs)})
    wanted = tf.nest.flatten(model.predict(inputs if inputs[1:] else inputs[0], verbose=0))
    for ours, theirs in zip(found, wanted, strict=True):
        assert_allclose(ours, theirs, atol=1e-5)


def test_a_trained_network_is_exported_as_it_predicts(tmp_path):
    x = np.random.RandomState(0).rand(5, 8, 8, 1).astype("float32")
    model = keras.Sequential([
        keras.Input((8, 8, 1)), layers.Conv2D(2, 3, activation="relu"), layers.MaxPool2D(),
        layers.BatchNormalization(), layers.Flatten(), layers.Dropout(0.5),
        layers.Dense(3, "softmax"),
    ])  # fmt: skip
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(x, np.arange(5) % 3, verbose=0)
    check(model, tmp_path / "m.onnx", x)


def test_several_inputs_and_outputs_keep_their_order(tmp_path):
    a, b = keras.Input((2,)), keras.Input((3,), dtype="int32")
    words = layers.GlobalAveragePooling1D()(layers.Embedding(7, 2)(b))
    model = keras.Model([a, b], [layers.Dense(1)(a + words), words])
    check(model, tmp_path / "m.onnx", np.eye(2, dtype="float32"), np.int32([[1, 2, 3], [4, 5, 6]]))


def test_a_subclass_needs_a_signature(tmp_path):
    class Double(keras.Model):
        def call(self, x):
            return 2 * x

    with pytest.raises(TeachflowError, match="input_signature="):
        Double().export(tmp_path / "m.onnx", format="onnx")
    x, specs = np.eye(2, dtype="float32"), [tf.TensorSpec([None, 2])]
    check(Double(), tmp_path / "m.onnx", x, input_signature=specs)


def test_the_other_ways_to_ship_a_model_name_this_one(tmp_path):
    model = keras.Sequential([keras.Input((2,)), layers.Dense(1)])
    for attempt in model.export, lambda p: flow.export_onnx(model, p, []), lambda p: tf.saved_model:
        with pytest.raises(TeachflowError, match=r"model\.export\(.*format='onnx'"):
            attempt(tmp_path / "m")
    assert not list(tmp_path.iterdir())
