"""Every reader refuses a file past its limit, without reading it into memory."""

import gzip
import io
import struct
import tarfile
import tracemalloc
from contextlib import contextmanager

import pytest

import teachflow as flow
from teachflow.data import annotations, cifar, idx, pictures
from teachflow.data.housing import read_housing
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid, v2
from teachflow.files import streams
from teachflow.files.reading import Limit, parsing
from teachflow.text import Vocabulary, read_corpus
from tests.support.refusals import refused

from_tar = v2.parameters.Parameters.from_tar
ZEROS = gzip.compress(bytes(10**7)) * 500  # 5 GB, once unpacked


@contextmanager
def in_little_memory(megabytes=30):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 10**6
    finally:
        tracemalloc.stop()


def huge(folder):
    with (folder / "huge.pdparams").open("wb") as file:
        file.truncate(5 * 10**9)  # which takes no room on the disk
    return folder / "huge.pdparams"


@pytest.mark.parametrize(
    ("read", "limit"),
    [
        (flow.load, "4 GB"),
        (flow.show, "4 GB"),
        (ms.load_checkpoint, "4 GB"),
        (from_tar, "4 GB"),
        (fluid.load_dygraph, "4 GB"),
        (lambda path: fluid.io.load_inference_model(path.parent, fluid.Executor(), path), "4 GB"),
        (read_corpus, "1 GB"),
        (Vocabulary.load, "1 GB"),
        (ms.dataset.TextFileDataset, "1 GB"),
        (annotations.read_voc_objects, "1 GB"),
        (annotations.read_celeba_attributes, "1 GB"),
        (lambda path: annotations.reading_coco(path, "COCO").__enter__(), "1 GB"),
        (read_housing, "1 GB"),
        (lambda path: idx.read_mnist(path, path), "1 GB"),
        (lambda path: cifar.read_archive(path, 10, "test"), "400 MB"),
        (lambda path: cifar.read_binary_batch(path, 10), "400 MB"),
        (pictures.decode_file, "200 MB"),
    ],
)
def test_a_huge_file(tmp_path, read, limit):
    with in_little_memory(), refused("huge.pdparams", "too large", limit):
        read(huge(tmp_path))


def test_an_endless_line(tmp_path):
    with in_little_memory(300), refused("100 MB of one line"):
        next(iter(tf.data.TextLineDataset(huge(tmp_path))))


def header(size):
    member = tarfile.TarInfo("w")
    member.size = size
    return member.tobuf()


@pytest.mark.parametrize(
    ("read", "start", "words"),
    [
        (from_tar, b"", "damaged"),
        (from_tar, header(5 * 10**9), "4 GB"),
        (lambda path: from_tar(gzip.open(path)), header(0), "damaged"),  # noqa: SIM115
        (lambda path: idx.read_mnist(path, path), struct.pack(">4I", 2051, 10**7, 28, 28), "1 GB"),
        (lambda path: cifar.read_archive(path, 10, "test"), b"", "400 MB"),
    ],
    ids=["tar of zeros", "tar member", "open tar", "idx", "cifar"],
)
def test_a_small_file_that_unpacks_to_a_huge_one(tmp_path, read, start, words):
    (tmp_path / "small.gz").write_bytes(gzip.compress(start) + ZEROS)
    with in_little_memory(), refused("small.gz", words):
        read(tmp_path / "small.gz")


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_the_limit_itself_is_allowed(tmp_path, packed):
    def read(size):
        return streams.unpacked(io.BytesIO(packed(bytes(size))), tmp_path, Limit(99, "it")).read()

    assert read(99) == bytes(99)
    with refused("too large"):
        read(100)


def test_running_out_of_memory_does_not_blame_the_file(tmp_path):
    with refused("not enough memory"), parsing(tmp_path, "a model"):
        raise MemoryError
