"""Named arrays in the safetensors format, which holds no code and which PyTorch reads too."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.files.reading import MODEL, FileError, open_file, parsing, quoted, read_file
from teachflow.files.writing import write_file

_DTYPES = {
    "F64": "<f8", "F32": "<f4", "F16": "<f2", "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1",
    "U64": "<u8", "U32": "<u4", "U16": "<u2", "U8": "u1", "BOOL": "?", "BF16": "<u2",
}  # fmt: skip


def write(path: Path, arrays: Mapping[str, Any], metadata: Mapping[str, str]) -> None:
    from safetensors.numpy import save

    write_file(path, save(dict(arrays), dict(metadata)))


def read(path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The arrays and the metadata."""
    from safetensors import deserialize

    content = read_file(path)
    if content.startswith(b"PK\3\4"):
        raise FileError(
            f"{quoted(path)} is a zip file, as torch.save writes, and not a safetensors file.",
            "In PyTorch, write safetensors.torch.save_file(model.state_dict(), path).",
        )
    with parsing(path, "a safetensors file"):
        arrays = {name: _array(**entry) for name, entry in deserialize(content)}
        header = content[8 : 8 + int.from_bytes(content[:8], "little")]
        return arrays, json.loads(header).get("__metadata__") or {}


@contextmanager
def opened(path: Path) -> Iterator[dict[str, Callable[[], Any]]]:
    """For each name, a function that reads that array alone."""
    from safetensors import safe_open

    # The library checks the header. Its own reading would keep the whole file mapped in memory.
    with open_file(path, MODEL) as file, parsing(path, "a safetensors file"), safe_open(path, "np"):
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(length))

        def read_one(entry: dict[str, Any]) -> Any:
            start, stop = entry["data_offsets"]
            file.seek(8 + length + start)
            return _array(entry["dtype"], entry["shape"], np.fromfile(file, "u1", stop - start))

        yield {name: partial(read_one, x) for name, x in header.items() if name != "__metadata__"}


def _array(dtype: str, shape: list[int], data: Any) -> Any:
    if dtype not in _DTYPES:
        raise ValueError(f"teachflow has no dtype {dtype}")
    array = np.frombuffer(data, _DTYPES[dtype]).reshape(shape)
    # A bfloat16 is the first half of a float32.
    return (array.astype("u4") << 16).view("f4") if dtype == "BF16" else array
