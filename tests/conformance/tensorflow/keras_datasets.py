"""Keras's data sets and get_file, on made-up files in a cache of their own."""

import contextlib
import gzip
import io
import json
import os
import pickle
import struct
import sys
import tarfile
from pathlib import Path
from unittest import mock

import numpy as np
from tensorflow import keras

NOWHERE = "file:///no/such/folder/"


@contextlib.contextmanager
def isolated():
    """The cache is the working directory. Real Keras accepts any checksum, and cannot reach out."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, KERAS_HOME="."))
        real = sys.modules.get("keras.src.utils.file_utils")
        if real:
            stack.enter_context(mock.patch.multiple(real, urlretrieve=None, validate_file=lambda *a, **k: True))
            stack.enter_context(mock.patch.object(real.config, "keras_home", os.getcwd))
        yield


def cached(name):
    path = Path("datasets", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def pixels(*shape, seed=0):
    return np.random.RandomState(seed).randint(256, size=shape).astype("uint8")


def put_tar(name, members):
    with tarfile.open(cached(name), "w:gz") as archive:
        for member, data in members.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


def sampled(splits):
    return [[x.shape, x[-1, :2, :3], y.shape, y[:: max(1, len(y) // 5)]] for x, y in splits]


def case_mnist():
    np.savez(cached("mnist.npz"), x_train=pixels(3, 28, 28), y_train=pixels(3) % 10, x_test=pixels(2, 28, 28, seed=1), y_test=pixels(2, seed=1) % 10)
    return sampled(keras.datasets.mnist.load_data())


def case_fashion_mnist():
    for stem, count in [("train", 3), ("t10k", 2)]:
        for kind, array in [("images-idx3", pixels(count, 28, 28)), ("labels-idx1", pixels(count, seed=count) % 10)]:
            header = struct.pack(">4B%dI" % array.ndim, 0, 0, 8, array.ndim, *array.shape)
            cached("fashion-mnist/%s-%s-ubyte.gz" % (stem, kind)).write_bytes(gzip.compress(header + array.tobytes()))
    return sampled(keras.datasets.fashion_mnist.load_data())


def case_cifar10():
    """Real Keras repeats a batch of one picture to fill 10,000 rows."""
    names = ["data_batch_%d" % n for n in (4, 3, 2, 5, 1)] + ["test_batch"]
    batches = {"cifar-10-batches-py/" + name: {b"data": pixels(1, 3072, seed=n), b"labels": [n]} for n, name in enumerate(names)}
    put_tar("cifar-10-batches-py-target_archive", {name: pickle.dumps(batch, 3) for name, batch in batches.items()})
    return [[summary[0][1:], summary[1], summary[3]] for summary in sampled(keras.datasets.cifar10.load_data())]


def case_imdb():
    def reviews(*lengths):
        return np.array([(pixels(n, seed=n) % 12 + 1).tolist() for n in lengths], object)

    np.savez_compressed(cached("imdb.npz"), x_train=reviews(3, 7, 2, 5), y_train=[1, 1, 0, 0], x_test=reviews(4, 1, 6), y_test=[1, 0, 0])
    cached("imdb_word_index.json").write_text(json.dumps({"the": 1, "café": 2}))
    settings = [{}, dict(num_words=10, skip_top=5, seed=1), dict(maxlen=6), dict(start_char=None, oov_char=None, index_from=0, num_words=9)]
    loaded = [[[str(x.dtype), x.tolist(), y] for x, y in keras.datasets.imdb.load_data(**options)] for options in settings]
    return [loaded, keras.datasets.imdb.get_word_index()]


def case_reuters_and_boston_housing():
    np.savez(cached("reuters.npz"), x=np.array([(pixels(n, seed=n) % 12 + 1).tolist() for n in (3, 7, 2, 5, 4, 1)], object), y=np.arange(6))
    np.savez(cached("boston_housing.npz"), x=pixels(6, 2) / 2, y=np.arange(6.0))
    news = keras.datasets.reuters.load_data(num_words=10, maxlen=7, test_split=0.4)
    return [[[x.tolist(), y] for x, y in news], keras.datasets.boston_housing.load_data(test_split=0.3, seed=2)]


def case_where_get_file_puts_things():
    put_tar("source.tgz", {"photos/rose/1.txt": b"red"})
    origin = cached("source.tgz").absolute().as_uri()
    real = sys.modules.get("keras.src.utils.file_utils")
    calls = [dict(fname="a.tgz"), dict(fname="b.tar.gz", extract=True), dict(fname="c", untar=True), dict(extract=True), dict(cache_dir=".", cache_subdir="")]
    import urllib.request

    with mock.patch.object(real, "urlretrieve", urllib.request.urlretrieve) if real else contextlib.nullcontext():  # it copies a local file
        paths = [os.path.relpath(keras.utils.get_file(origin=origin, cache_subdir=options.pop("cache_subdir", "own"), **options)) for options in calls]
    return [paths, sorted(path.as_posix() for path in Path().rglob("*") if path.is_file())]


def refuses_a_path_as_the_name_of_a_file():
    keras.utils.get_file("../outside.txt", NOWHERE + "a.txt")
