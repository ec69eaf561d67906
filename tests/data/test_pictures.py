"""A picture decodes to the same 8 bits, whatever its depth, format and ending."""

import io
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from teachflow.data import pictures
from tests.support.refusals import refused

GREYS = np.random.default_rng(0).integers(256, size=(4, 6), dtype="uint8")
DEEP = GREYS.astype("uint16") * 257
RGB = np.dstack([GREYS] * 3)


def saved(array, format, **options):
    Image.fromarray(array).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def netpbm(magic, values, white):
    samples = np.rint(values / 255 * white).astype(">u2")
    text = " ".join(map(str, samples.ravel())).encode()
    return f"{magic} 6 4 {white}\n".encode() + (text if magic == "P2" else samples.tobytes())


def tiff(pixels, bits, photometric):
    tags = {256: 6, 257: 4, 258: bits, 262: photometric, 273: 8, 279: len(pixels)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    directory = struct.pack("<H", len(tags)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(pixels)) + pixels + directory


FILES = {
    "png": lambda: saved(DEEP, "PNG"),
    "png with a see-through grey": lambda: saved(DEEP, "PNG", transparency=0),
    "tiff": lambda: saved(DEEP, "TIFF"),
    "big-endian tiff": lambda: saved(DEEP.astype(">u2"), "TIFF"),
    "compressed tiff": lambda: saved(DEEP, "TIFF", compression="tiff_lzw"),
    "tiff in which 0 is white": lambda: tiff((~DEEP).astype("<u2").tobytes(), 16, 0),
    "12-bit tiff": lambda: tiff(bytes.fromhex("".join(f"{g:02x}8" for g in GREYS.flat)), 12, 1),
    "jpeg 2000": lambda: saved(DEEP, "JPEG2000"),
    "pgm": lambda: netpbm("P5", GREYS, 65535),
    "10-bit pgm": lambda: netpbm("P5", GREYS, 1023),
    "pgm as text": lambda: netpbm("P2", GREYS, 65535),
    "ppm": lambda: netpbm("P6", RGB, 65535),
    "sgi": lambda: saved(GREYS, "SGI", bpc=2),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_deep_picture_keeps_its_top_bits(kind):
    assert_array_equal(pictures.decode(FILES[kind]()), RGB, strict=True)


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_a_picture_that_does_not_say_what_is_white_is_refused(dtype, tmp_path):
    (tmp_path / "scan.tif").write_bytes(saved(DEEP.astype(dtype), "TIFF"))
    with refused("scan.tif", "what is white"):
        pictures.decode_file(tmp_path / "scan.tif")


def test_every_ending_of_a_format_is_found_and_read(tmp_path):
    (tmp_path / "a").mkdir()
    formats = ["JPEG", "MPO", "PNG", "BMP", "DIB", "GIF", "TIFF", "WEBP", "PPM", "JPEG2000", "PCX"]
    endings = [e for e, format in Image.registered_extensions().items() if format in formats]
    for ending in [*endings, ".tga", ".sgi"]:
        Image.new("RGB", (8, 4), (90, 90, 90)).save(tmp_path / "a" / f"0{ending.upper()}")
    found = pictures.class_folders(tmp_path, pictures.SUFFIXES)["a"]
    assert len(found) == len(endings) + 2
    for path in found:
        assert_allclose(pictures.decode_file(path), np.full((4, 8, 3), 90), atol=2)


def test_a_photo_that_cannot_be_read_is_not_skipped(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "IMG_1.HEIC").write_bytes(b"\0\0\0\x18ftypheic" + bytes(40))
    [path] = pictures.class_folders(tmp_path, pictures.SUFFIXES)["a"]
    with refused("IMG_1.HEIC"):
        pictures.decode_file(path)
