"""Small made-up files in the formats of the real data sets."""

import io
import struct
import tarfile

import numpy as np

CIFAR10_BATCHES = [*(f"data_batch_{n}" for n in (4, 3, 2, 5, 1)), "test_batch"]


def pixels(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype="uint8")


def idx(array):
    array = np.asarray(array, "uint8")
    return struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape) + array.tobytes()


def python2_batch(images, labels, key=b"labels"):
    """A pickle as Python 2 wrote it, with the keys and the pixels as byte strings."""

    def text(data):
        return b"T" + struct.pack("<I", len(data)) + data

    def numbers(*values):
        return b"".join(b"J" + struct.pack("<i", value) for value in values)

    dtype = b"cnumpy\ndtype\n(" + text(b"u1") + numbers(0, 1) + b"tR("
    dtype += numbers(3) + text(b"|") + b"NNN" + numbers(-1, -1, 0) + b"tb"
    array = b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(" + numbers(0) + b"t"
    array += text(b"b") + b"tR(" + numbers(1) + b"(" + numbers(*images.shape) + b"t" + dtype
    array += b"\x89" + text(images.tobytes()) + b"tb"
    return b"\x80\x02}(" + text(b"data") + array + text(key) + b"](" + numbers(*labels) + b"eu."


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(f"cifar/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def cifar10():
    """Six batches of one picture each, labelled 0 to 5 in the order of the tar."""
    images = enumerate(pixels(6, 1, 3072))
    return tar({name: python2_batch(x, [n]) for name, (n, x) in zip(CIFAR10_BATCHES, images)})


def housing_table():
    return np.random.default_rng(0).uniform(0, 50, (506, 14)).round(3)


def housing():
    return "".join(" ".join(f"{x:7.3f}" for x in row) + "\n" for row in housing_table())
