"""The TFRecord format: each record is its length and then its bytes, both with a checksum."""

from collections.abc import Iterator
from functools import cache
from typing import IO

from teachflow.files.reading import DATA
from teachflow.files.streams import read_up_to


def framed(record: bytes) -> bytes:
    length = len(record).to_bytes(8, "little")
    return length + _checksum(length) + record + _checksum(record)


def read_records(file: IO[bytes]) -> Iterator[bytes]:
    while length := file.read(8):
        size = int.from_bytes(length, "little")
        if file.read(4) != _checksum(length) or size > DATA.size:
            raise ValueError(f"a record's length is damaged, or over {DATA}")
        record = bytes(read_up_to(file, size))
        if file.read(4) != _checksum(record):
            raise ValueError("a record is damaged or cut short")
        yield record


def _checksum(data: bytes) -> bytes:
    """CRC-32C, rotated and shifted as the format asks."""
    crc, table = 0xFFFFFFFF, _crc_of_each_byte()
    for byte in data:
        crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    crc ^= 0xFFFFFFFF
    return (((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF).to_bytes(4, "little")


@cache
def _crc_of_each_byte() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ 0x82F63B78 * (crc & 1) for crc in table]
    return table
