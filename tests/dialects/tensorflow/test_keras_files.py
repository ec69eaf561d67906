"""`keras_files/` was written by the real Keras 3.16, and `keras_files/ours/` by teachflow.

`keras_models.py` has the models, and writes both.
"""

import base64
import io
import json
import marshal
import sys
import zipfile
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.tensorflow import keras
from teachflow.files.reading import FileError

h5py = pytest.importorskip("h5py")
flow.enable()
models = import_module("tests.dialects.tensorflow.keras_models")
layers, X = keras.layers, np.ones((2, 3), "float32")


@pytest.mark.parametrize("name", models.FILES)
def test_the_real_frameworks_file_predicts_and_trains_on_as_it_did(name):
    models.check(Path(__file__).with_name("keras_files"), name)


@pytest.mark.parametrize("name", models.FILES)
def test_a_file_that_teachflow_saved_earlier_still_opens_whole(name):
    models.check(Path(__file__).with_name("keras_files") / "ours", name)


def test_our_own_files_predict_and_train_on_as_they_did(tmp_path):
    models.write(tmp_path)
    for name in models.FILES:
        models.check(tmp_path, name)


def small(*more):
    return keras.Sequential([keras.Input((3,)), layers.Dense(2), *more])


@pytest.fixture
def tampered(tmp_path):
    """The path of a saved model, after functions have changed its config or its weights."""

    def tamper(config=lambda data: None, weights=lambda file: None, model=None):
        (model or small()).save(path := tmp_path / "model.keras")
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("config.json"))
            buffer = io.BytesIO(archive.read("model.weights.h5"))
        config(data)
        with h5py.File(buffer, "r+") as file:
            weights(file)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("config.json", json.dumps(data))
            archive.writestr("model.weights.h5", buffer.getvalue())
        return path

    return tamper


def with_layer(kind, module="keras.layers", **config):
    layer = {"module": module, "class_name": kind, "config": config, "name": "added"}
    return lambda data: data["config"]["layers"].append(layer)


def function(module, name):
    return {"module": module, "class_name": "function", "config": name}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (with_layer("Lambda", function={"class_name": "__lambda__", "config": {}}), "no code"),
        (with_layer("Lambda", function=function("this", "s")), "no 's' among"),
        (with_layer("Activation", activation=function("keras.utils", "get_file")), "no 'get_file'"),
        (with_layer("Activation", activation="deserialize"), "deserialize"),
        (with_layer("Thing", "this"), "custom_objects"),
        (with_layer("read_file", "teachflow"), "cannot load"),
        (with_layer("StringLookup", vocabulary="words.txt"), "no vocabulary from a path"),
        (with_layer("Dense", units=10**9), "more weights than it holds"),
        (lambda data: data.update(function("keras", "load_model")), "Cannot load"),
        (lambda data: data.update(deep=json.loads("[" * 70 + "]" * 70)), "nested more than 64"),
    ],
)
def test_a_config_can_only_name_layers(tampered, change, words):
    with pytest.raises(FileError, match=words):
        keras.models.load_model(tampered(change), safe_mode=False)
    assert "this" not in sys.modules


def test_the_code_of_a_lambda_is_not_run(tampered, tmp_path):
    """The file is as Keras writes it for a lambda: its bytecode, in base64."""
    code = eval(f"lambda x: (open({str(tmp_path / 'ran')!r}, 'w').close(), x)[1]").__code__
    config = {"code": base64.b64encode(marshal.dumps(code)).decode(), "defaults": None}
    path = tampered(with_layer("Lambda", function={"class_name": "__lambda__", "config": config}))
    for load in lambda path: keras.models.load_model(path, safe_mode=False), flow.show:
        with pytest.raises(FileError, match="no code"):
            load(path)
    assert not (tmp_path / "ran").exists()


def test_models_that_call_each_other_twice_are_refused_before_the_work_doubles_too_often(tampered):
    def doubled(inner):
        x = keras.Input((3,))
        return keras.Model(x, inner(inner(x)))

    def deepen(data):
        for _ in range(15):
            inner = data["config"]["layers"][1]
            frame = json.loads(template)
            frame.update(name=inner["name"], inbound_nodes=inner["inbound_nodes"])
            frame["config"]["layers"][1] = inner
            data["config"]["layers"][1] = frame

    model = doubled(doubled(layers.Identity()))
    template = model.to_json()
    with pytest.raises(FileError, match="over 20,000"):
        keras.models.load_model(tampered(deepen, model=model))


@pytest.mark.parametrize("kind", ["link", "soft link", "storage", "virtual", "packed", "unwritten"])
def test_weights_come_only_from_the_file_itself(tampered, tmp_path, kind):
    other, place = str(tmp_path / "other.h5"), "layers/dense/vars/1"
    with h5py.File(other, "w") as file:
        file["secret"] = np.float32([7, 7])

    def change(file):
        del file[place]
        if "link" in kind:
            file["far"] = h5py.ExternalLink(other, "secret")
            file[place] = h5py.SoftLink("/far") if "soft" in kind else file.get("far", getlink=True)
        elif kind == "virtual":
            layout = h5py.VirtualLayout((2,), "f4")
            layout[:] = h5py.VirtualSource(other, "secret", (2,))
            file.create_virtual_dataset(place, layout)
        else:
            ways = {"storage": {"external": [(other, 0, 8)]}, "packed": {"compression": "gzip"}}
            file.create_dataset(place, (2,), "f4", **ways.get(kind, {}))

    with pytest.raises(FileError, match=r"link to somewhere else|another file|claims more"):
        keras.models.load_model(tampered(weights=change))


def test_a_zip_that_unfolds_into_far_more_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "m.keras", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("config.json", " " * 10**7)
    with pytest.raises(FileError, match="compressed far more"):
        keras.models.load_model(path)


@pytest.mark.parametrize("name", ["m.keras", "m.weights.h5", "m.h5"])
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, name):
    model, path = small(), tmp_path / name
    (model.save_weights if "weights" in name else model.save)(path)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(FileError, match=f"{name}' is damaged"):
        model.load_weights(path)


@pytest.mark.parametrize("name", ["m.weights.h5", "m.h5", "m.ckpt"])
def test_weights_that_do_not_fit_change_nothing(tmp_path, name):
    saved, model = small(layers.Dense(1)), small(layers.Dense(4))
    saved.save_weights(tmp_path / name)
    before = model.get_weights()
    with pytest.raises(FileError, match=r"\(2, 4\).*\(2, 1\)"):
        model.load_weights(tmp_path / name)
    assert_array_equal(model.get_weights()[0], before[0])
    with pytest.warns(UserWarning, match="keeps its own"):
        model.load_weights(tmp_path / name, skip_mismatch=True)
    assert_array_equal(model.get_weights()[0], saved.get_weights()[0])


def test_a_model_with_a_lambda_keeps_its_weights_and_a_named_function_can_be_given(tmp_path):
    def double(x):
        return 2 * x

    saved, again = (small(layers.Lambda(lambda x: 2 * x)) for _ in range(2))
    saved.save(path := tmp_path / "m.keras")
    with pytest.raises(FileError, match="load_weights"):
        keras.models.load_model(path)
    again.load_weights(path)
    assert_array_equal(again(X), saved(X))
    (named := small(layers.Lambda(double))).save(path)
    assert_array_equal(keras.models.load_model(path, {"double": double})(X), named(X))


def test_tensorflows_functions_between_layers_are_saved_by_name(tmp_path):
    x = keras.Input((3,))
    model = keras.Model(x, tf.concat([tf.nn.relu(x - 2), tf.one_hot(tf.argmax(x, 1), 2)], axis=1))
    model.save(path := tmp_path / "m.keras")
    assert_array_equal(keras.models.load_model(path)(X * [1, 5, 1]), [[0, 3, 0, 0, 1]] * 2)


def test_a_layer_of_ones_own_needs_no_get_config(tmp_path):
    class Shift(layers.Layer):
        def __init__(self, amount):
            super().__init__()
            self.amount = amount

        def call(self, x):
            return x + self.amount

    (model := small(Shift(5.0))).save(path := tmp_path / "m.keras")
    assert_array_equal(keras.models.load_model(path, {"Shift": Shift})(X), model(X))


def test_without_h5py_a_file_is_not_called_damaged(tmp_path, monkeypatch):
    small().save(tmp_path / "model.keras")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ImportError, match=r"needs the package h5py.\n.*teachflow\[hdf5\]"):
        keras.models.load_model(tmp_path / "model.keras")


def test_overwrite_false_keeps_the_earlier_file(tmp_path):
    (path := tmp_path / "m.keras").write_text("mine")
    with pytest.raises(FileError, match="exists"):
        small().save(path, overwrite=False)
    assert path.read_text() == "mine"


def test_every_class_takes_the_real_ones_config_and_its_arguments_in_their_order():
    real = json.loads(Path(__file__).with_name("keras_settings.json").read_text())
    bases = "losses.Loss", "metrics.Metric"  # which keep the order of Keras 2
    for name, (order, config) in real.items():
        kind = attrgetter(name)(keras) if name.split(".")[-1] in dir(family_of(name)) else None
        if kind and name not in bases:
            wrong = {ours for ours, theirs in zip(kind._by_position, order) if ours != theirs}
            assert wrong <= {"name", "dtype"}, name  # which change no result
            assert not config or isinstance(kind.from_config(config), kind)


def family_of(name):
    return attrgetter(name.rpartition(".")[0])(keras)


@pytest.mark.parametrize("name", ["m.weights.h5", "m.h5"])
def test_a_module_inside_a_model_is_saved_since_it_is_trained(tmp_path, name):
    def made(value):
        model = small()
        model.extra = tf.Module()
        model.extra.w = tf.Variable(value)
        return model

    made(3.0).save_weights(tmp_path / name)
    (model := made(1.0)).load_weights(tmp_path / name)
    assert model.trainable_weights[-1].numpy() == 3


@pytest.mark.parametrize("name", ["m.keras", "m.h5"])
def test_a_layer_that_two_inner_models_share_is_loaded_once(tmp_path, name):
    shared, x, inner = layers.Dense(3), keras.Input((3,)), keras.Input((3,))
    functional = keras.Model(x, keras.Model(inner, shared(inner))(shared(x)))
    rows = keras.Sequential([keras.Input((3,)), keras.Sequential([shared]), shared, shared])
    for model in functional, rows:
        model.save(tmp_path / name)
        loaded = keras.models.load_model(tmp_path / name)
        assert len(loaded.weights) == len(keras.models.clone_model(model).weights) == 2
        assert_array_equal(loaded(X), model(X))
