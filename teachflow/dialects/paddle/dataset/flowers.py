"""Readers of 102 kinds of flowers. A sample is a photograph, float32 [3 * 224 * 224], and a class.

A `mapper` of your own is given the bytes of a JPEG file with the class. It runs alone and in order,
so `buffered_size` and `use_xmap` are hints.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.dataset.image import load_image_bytes, simple_transform
from teachflow.dialects.paddle.reader import Reader, map_readers
from teachflow.files.archives import members
from teachflow.files.matlab import read_row
from teachflow.files.reading import FileError, quoted

__all__ = ["default_mapper", "test", "test_mapper", "train", "train_mapper", "valid"]

_SITE = "http://paddlemodels.bj.bcebos.com/flowers"
DATA_URL, DATA_MD5 = f"{_SITE}/102flowers.tgz", "52808999861908f626f3c1f4e79d11fa"
LABEL_URL, LABEL_MD5 = f"{_SITE}/imagelabels.mat", "e0620be6f572b9609742df49c70aed4d"
SETID_URL, SETID_MD5 = f"{_SITE}/setid.mat", "a5357ecc9cb78c4bef273ce3793fc85c"

Mapper = Callable[[Any], Any]


def default_mapper(is_train: bool, sample: tuple[bytes, int]) -> tuple[Any, int]:
    picture, mean = load_image_bytes(sample[0]), [103.94, 116.78, 123.68]
    return simple_transform(picture, 256, 224, is_train, mean=mean).ravel(), sample[1]


train_mapper, test_mapper = partial(default_mapper, True), partial(default_mapper, False)


def train(
    mapper: Mapper = train_mapper,
    buffered_size: int = 1024,
    use_xmap: bool = True,
    cycle: bool = False,
) -> Reader:
    """As in Paddle, this is the original test split, which is the larger."""
    return _reader("tstid", mapper, cycle)


def test(
    mapper: Mapper = test_mapper,
    buffered_size: int = 1024,
    use_xmap: bool = True,
    cycle: bool = False,
) -> Reader:
    return _reader("trnid", mapper, cycle)


def valid(mapper: Mapper = test_mapper, buffered_size: int = 1024, use_xmap: bool = True) -> Reader:
    return _reader("valid", mapper, False)


def _reader(split: str, mapper: Mapper, cycle: bool) -> Reader:
    files = {DATA_URL: DATA_MD5, LABEL_URL: LABEL_MD5, SETID_URL: SETID_MD5}
    archive, labels, splits = cached("flowers", files)
    chosen, numbered = set(read_row(splits, split)), enumerate(read_row(labels, "labels"), 1)
    classes = {f"jpg/image_{n:05}.jpg": label - 1 for n, label in numbered if n in chosen}

    def flowers() -> Iterator[tuple[bytes, int]]:
        while True:
            name = None
            for name, data in members(archive, "the archive of flowers", classes.__contains__):
                yield data, classes[name]
            if name is None:
                raise FileError(f"{quoted(archive)} has none of the pictures in {splits.name}.")
            if not cycle:
                return

    return map_readers(mapper, flowers)


publish(globals())
