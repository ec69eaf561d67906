"""`paddle.dataset` reads its cache, and offline says what to put there."""

import gzip
import importlib
import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.dialects.paddle import dataset
from teachflow.dialects.paddle.dataset._words import word_ids
from tests.support import data_files as made
from tests.support.refusals import refused


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("TEACHFLOW_DATA_HOME", raising=False)
    monkeypatch.setattr(dataset.common, "DATA_HOME", str(tmp_path))
    return tmp_path


def put(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)


def test_housing_is_scaled_over_all_rows_and_split(home):
    put(home / "uci_housing" / "housing.data", made.housing().encode())
    train, test = (list(r()()) for r in (dataset.uci_housing.train, dataset.uci_housing.test))
    assert (len(train), len(test)) == (404, 102)
    x, y = map(np.array, zip(*train, *test))
    raw = made.housing_table()
    assert_allclose(x, ((raw - raw.mean(0)) / (raw.max(0) - raw.min(0)))[:, :13], strict=True)
    assert_allclose(y, raw[:, 13:], strict=True)


def test_changing_a_sample_does_not_change_the_next_pass(home):
    put(home / "housing.data", made.housing().encode())
    reader = dataset.uci_housing.train()
    next(reader())[1][:] = -1
    assert next(reader())[1] == made.housing_table()[0, 13]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("split", "stem"), [("train", "train"), ("test", "t10k")])
def test_mnist_gzipped_or_not(split, stem, home):
    images = made.pixels(2, 28, 28)
    put(home / "mnist" / f"{stem}-images-idx3-ubyte.gz", gzip.compress(made.idx(images)))
    put(home / "mnist" / f"{stem}-labels-idx1-ubyte", made.idx([5, 0]))
    x, y = zip(*getattr(dataset.mnist, split)()())
    assert_allclose(x, images.reshape(2, 784) / 127.5 - 1, atol=1e-6)
    assert (x[0].dtype, y, type(y[0])) == ("float32", (5, 0), int)


def test_clothes_under_the_names_of_digits_are_pointed_out(monkeypatch):
    folder = Path(flow.datasets.__file__).parent / "bundled" / "fashion_mnist"
    monkeypatch.setenv("TEACHFLOW_DATA_HOME", str(folder))
    with pytest.warns(UserWarning, match="clothes, not digits"):
        assert len(list(dataset.mnist.test()())) == 500


def test_cifar_10(home):
    put(home / "cifar" / "cifar-10-python.tar.gz", gzip.compress(made.cifar10()))
    x, y = zip(*dataset.cifar.train10()(), *dataset.cifar.test10()())
    assert_allclose(x, np.float32(made.pixels(6, 3072) / 255), strict=True)
    assert y == (0, 1, 2, 3, 4, 5)
    endless = dataset.cifar.train10(cycle=True)()
    assert [label for _, label in itertools.islice(endless, 7)] == [0, 1, 2, 3, 4, 0, 1]


def test_cifar_100_gives_the_fine_labels(home):
    batches = {
        name: made.python2_batch(made.pixels(1, 3072), [label], b"fine_labels")
        for name, label in [("train", 99), ("test", 42)]
    }
    put(home / "cifar-100-python.tar", made.tar(batches))
    readers = dataset.cifar.train100(), dataset.cifar.test100()
    assert [label for reader in readers for _, label in reader()] == [99, 42]


@pytest.mark.parametrize(
    ("module", "function", "file", "instead"),
    [
        ("uci_housing", "train", "housing.data", "diabetes"),
        ("mnist", "test", "t10k-images-idx3-ubyte.gz", "fashion_mnist"),
        ("cifar", "train100", "cifar-100-python.tar.gz", "fashion_mnist"),
    ],
)
def test_absent_files_are_asked_for(module, function, file, instead, home):
    with refused(file, str(home / module), f"teachflow.datasets.{instead}()"):
        getattr(getattr(dataset, module), function)()
    assert not list(home.iterdir())


def test_other_data_sets_are_said_to_be_lacking():
    flow.enable()
    with refused("paddle.dataset.mq2007 exists in the real framework", kind=ImportError):
        importlib.import_module("paddle.dataset.mq2007")


def test_a_word_is_found_as_bytes_and_as_str():
    ids = word_ids(Counter([b"film", b"film", b"dull", "<s>"]), 0)
    assert list(ids) == [b"film", "<s>", b"dull", "<unk>"]
    assert (ids["dull"], ids.get("film", 3), ids.get("plot", 3), "dull" in ids) == (2, 0, 3, True)
    with pytest.raises(KeyError):
        ids["plot"]


def test_pictures_that_cannot_be_loaded_or_cropped(home):
    with refused("There is no file"):
        dataset.image.load_image(home / "absent.jpg")
    with refused("no picture"):
        dataset.image.load_image_bytes(b"<html>")
    with refused("too small for a crop of 5"):
        dataset.image.center_crop(made.pixels(4, 6, 3), 5)
