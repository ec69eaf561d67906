"""Files that users supply: whole ones are read, and any other is refused by name."""

import gzip
import os
import pickle
import struct
import tarfile
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow.data.annotations import read_voc_list, read_voc_objects
from teachflow.data.cifar import read_archive, read_binary_batch
from teachflow.data.housing import read_housing
from teachflow.data.idx import read_mnist
from tests.support import data_files as made
from tests.support.refusals import refused

IMAGES = made.pixels(3, 28, 28)


@pytest.fixture
def write(tmp_path):
    def written(data, name="数据 file"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return written


@pytest.fixture
def readers(write):
    """For each format: a whole file, a function that reads it, and what that should give."""
    labels = write(made.idx([7, 0, 9]), "labels")
    return {
        "idx": (made.idx(IMAGES), lambda path: read_mnist(path, labels)[0], IMAGES),
        "cifar": (
            made.cifar10(),
            lambda path: read_archive(path, 10, "test")[0],
            made.pixels(6, 3, 32, 32)[5:],
        ),
        "housing": (made.housing().encode(), read_housing, made.housing_table()),
    }


each_format = pytest.mark.parametrize("kind", ["idx", "cifar", "housing"])
packed_or_not = pytest.mark.parametrize("pack", [bytes, gzip.compress])


@each_format
@packed_or_not
def test_a_whole_file_is_read_whatever_its_name(kind, pack, readers, write):
    data, read, expected = readers[kind]
    assert_array_equal(read(write(pack(data))), expected)


@each_format
@packed_or_not
def test_a_file_cut_short_is_refused(kind, pack, readers, write):
    data, read, _ = readers[kind]
    data = pack(data)
    end = len(data.rstrip(b"\0")) - 8  # short of a tar's padding, and of a table's last number
    for size in [0, 1, 3, end, *np.random.default_rng(0).integers(end, size=20)]:
        with refused("数据 file"):
            read(write(data[:size]))


@each_format
def test_a_changed_byte_in_a_gzipped_file_is_noticed(kind, readers, write):
    data, read, _ = readers[kind]
    data = gzip.compress(data)
    for position in [-5, *np.random.default_rng(0).integers(10, len(data) - 10, size=20)]:
        damaged = bytearray(data)
        damaged[position] ^= 0xFF
        with refused("数据 file"):
            read(write(damaged))


@each_format
def test_a_foreign_file_is_refused(kind, readers, write):
    others = [data for name, (data, *_) in readers.items() if name != kind]
    for data in [*others, b"<html>404 Not Found</html>", made.idx([1, 2, 3])]:
        with refused("数据 file"):
            readers[kind][1](write(data))


def huge_member():
    member = tarfile.TarInfo("readme")
    member.size = 2**60
    return member.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("idx", struct.pack(">4I", 0x803, 1_000_000, 28, 28)),
        ("cifar", huge_member()),
        ("cifar", made.tar({"test_batch": b"\x80\x04\x8e" + struct.pack("<Q", 10**9)})),
    ],
    ids=["idx", "tar", "pickle"],
)
def test_a_claimed_size_is_not_allocated(kind, data, readers, write):
    tracemalloc.start()
    try:
        with refused("数据 file"):
            readers[kind][1](write(data))
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("images", "labels", "words"),
    [
        (made.idx(IMAGES), [1, 2], "3 pictures, but 'labels' has 2"),
        (made.idx(IMAGES), [1, 2, 26], "26 is no class"),
        (made.idx(IMAGES[:, :20]), [1, 2, 3], "[20, 28]"),
        (made.idx(IMAGES) + b"\0", [1, 2, 3], "has more"),
    ],
    ids=["counts", "letters", "size", "too long"],
)
def test_idx_files_must_be_like_mnist(images, labels, words, write):
    with refused(words):
        read_mnist(write(images), write(made.idx(labels), "labels"))


def test_cifar_runs_no_code_and_writes_nothing(write, tmp_path, monkeypatch):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    monkeypatch.chdir(tmp_path)
    path = write(made.tar({"other": b"x", "test_batch": pickle.dumps({"data": Trap()})}))
    with refused("mkdir"):
        read_archive(path, 10, "test")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("batch", "words"),
    [
        ([1, 2], "no pictures"),
        ({"data": made.pixels(1, 784), "labels": [1]}, "no pictures"),
        ({"data": made.pixels(2, 3072), "labels": [1]}, "one label for each"),
        ({b"data": made.pixels(1, 3072), b"labels": [10]}, "no class from 0 to 9"),
    ],
)
def test_a_cifar_batch_must_hold_labelled_pictures(batch, words, write):
    with refused(words):
        read_archive(write(made.tar({"test_batch": pickle.dumps(batch)})), 10, "test")


def test_cifar_10_is_not_taken_for_cifar_100(write):
    with refused("CIFAR-100", "lacks train"):
        read_archive(write(made.cifar10()), 100, "train")


@pytest.mark.parametrize(("classes", "heads"), [(10, [[9], [2]]), (100, [[19, 99], [1, 2]])])
def test_a_binary_cifar_batch(classes, heads, write):
    data = np.hstack([np.uint8(heads), made.pixels(2, 3072)]).tobytes()
    counts = [10] if classes == 10 else [20, 100]
    images, *_, labels = read_binary_batch(write(data), *counts)
    assert_array_equal(images, made.pixels(2, 3, 32, 32))
    assert labels.tolist() == [classes - 1, 2]
    with refused("数据 file", "records"):
        read_binary_batch(write(data[:-1]), *counts)


def test_the_housing_table_survives_an_editor(write):
    text = "\ufeff" + made.housing().replace(" ", "\t").replace("\n", " \r\n\r\n")
    assert_array_equal(read_housing(write(text.encode())), made.housing_table())


@pytest.mark.parametrize("word", ["CRIM", "6,575", "nan", "1.5;2.5"])
def test_what_is_no_number_is_refused_with_its_line(word, write):
    with refused("line 2", repr(word)):
        read_housing(write(f"\n{word} {made.housing()}".encode()))


@pytest.mark.parametrize(("split", "count", "second"), [("train", 3000, 0), ("test", 500, 2)])
def test_the_bundled_fashion_mnist(split, count, second):
    x, y = flow.datasets.fashion_mnist(split)
    assert (x.shape, x.dtype, x.min(), x.max()) == ((count, 1, 28, 28), "float32", 0, 1)
    assert (y.shape, y.dtype, y[1, 0]) == ((count, 1), "int64", second)
    assert flow.datasets.FASHION_MNIST_CLASSES[y[0, 0]] == "Ankle boot"


def test_the_bundled_penguins():
    path = flow.datasets.penguins_csv()
    assert len(flow.data.Dataset.from_csv(path, "species", missing="mean")) == 344
    penguins = flow.data.Dataset.from_csv(path, "species", missing="drop")
    assert penguins.classes == ["Adelie", "Chinstrap", "Gentoo"]
    assert np.bincount(penguins.to_arrays()[1]).tolist() == [146, 68, 119]


BOX = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>"
VOC = f"<annotation>\n<object><name>狗</name>{BOX}</object></annotation>"


@pytest.mark.parametrize(
    ("declared", "words"),
    [("GB2312", 'encoding="GB2312"'), ("ANSI", "ANSI"), ("utf-8", "Line 2"), (None, "Line 2")],
)
def test_a_voc_file_in_a_chinese_encoding_is_told_so(write, declared, words):
    start = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    with refused(words, "again as UTF-8"):
        read_voc_objects(write(f"{start}{VOC}".encode("gb2312")))


def test_so_is_a_list_but_not_a_file_that_is_merely_broken(write):
    with refused("Line 2", "GB2312"):
        read_voc_list(write("a\n狗".encode("gb2312")))
    for encoding in ("utf-8-sig", "utf-16"):
        assert read_voc_objects(write(VOC.encode(encoding)))[0].name == "狗"
        with refused("is damaged"):
            read_voc_objects(write(VOC[:-3].encode(encoding)))
