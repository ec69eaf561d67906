"""Writes TensorBoard's files of events, each a step and some named values.

The `tensorboard` package supplies the messages and frames the records. Each write opens the file
and appends, so there is nothing to flush, and a run that is killed keeps what it wrote.
"""

import io
import math
import os
import time
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from teachflow.core.errors import ShapeError, WrongTypeError
from teachflow.extras import import_extra
from teachflow.files.ranks import own_folder
from teachflow.files.reading import AnyPath, to_path
from teachflow.files.writing import saving
from teachflow_kernels.arrays import Array, move

Kind = Literal["scalar", "histogram", "image"]
Entry = tuple[Kind, str, Array]  # the string is its name

BUCKETS, MOST_PICTURES, PICTURES_IN_A_ROW = 30, 64, 8


class EventFile:
    """A new file in this folder, which nothing else writes to. Rank 1's goes in `folder/rank1`."""

    def __init__(self, folder: AnyPath, prefix: str = "events", suffix: str = "") -> None:
        self._event = _library("compat.proto.event_pb2").Event
        self._records = _library("summary.writer.record_writer").RecordWriter
        # TensorBoard reads the files that have `tfevents` in their names, in the order of those.
        name = f"{prefix}.out.tfevents.{time.time():.6f}.{os.urandom(6).hex()}{suffix}"
        self.path = own_folder(to_path(folder).absolute()) / name
        self._append(file_version="brain.Event:2")

    def write(self, step: int, entries: Iterable[Entry]) -> None:
        values = [{"tag": name, **_FIELDS[kind](move(array, np))} for kind, name, array in entries]
        if values:
            self._append(step=step, summary={"value": values})

    def _append(self, **fields: Any) -> None:
        """The folder is made each time, since people delete their logs while a notebook runs."""
        event = self._event(wall_time=time.time(), **fields)
        with saving(self.path.parent):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                self._records(file).write(event.SerializeToString())


def entry(kind: Kind, name: str, value: Any) -> Entry:
    """A user's tensor, array or number, checked and copied, for `EventFile.write`."""
    try:
        array = np.array(value.numpy() if hasattr(type(value), "numpy") else value)
    except ValueError:  # lists of unequal lengths
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise WrongTypeError(f"The {kind} {name!r:.40} needs numbers, but got {value!r:.40}.")
    check_summary(kind, name, array.shape)
    return kind, name, array


def check_summary(kind: Kind, name: str, shape: Sequence[Any]) -> None:
    if not isinstance(name, str) or not name:
        raise WrongTypeError(f"A summary's name is a string such as 'loss', not {name!r:.40}.")
    problem = f"The {kind} {name!r:.40} cannot have shape {list(shape)}."
    if kind == "scalar" and any(size not in (1, None) for size in shape):
        raise ShapeError(problem, "Take its mean, or record a histogram.")
    if kind == "image" and (len(shape) != 4 or shape[1] not in (1, 3) or 0 in shape):
        raise ShapeError(problem, "Give [batch, channels, height, width], with 1 or 3 channels.")


def _library(module: str) -> Any:
    return import_extra(f"tensorboard.{module}", "tensorboard", "Writing for TensorBoard")


def _scalar(array: Array) -> dict[str, Any]:
    return {"simple_value": float(array.item())}


def _histogram(array: Array) -> dict[str, Any]:
    values = array[np.isfinite(array)].astype("float64").clip(-1e150, 1e150)  # squares must fit
    if not values.size:
        return {"histo": {"bucket_limit": [0], "bucket": [0]}}
    low, high = values.min(), values.max()
    edges = np.linspace(low, high, BUCKETS + 1 if low < high else 2)
    totals = {"num": values.size, "sum": values.sum(), "sum_squares": values @ values}
    buckets = {
        "bucket_limit": edges[1:].tolist(),
        "bucket": np.histogram(values, edges)[0].tolist(),
    }
    return {"histo": {"min": low, "max": high, **totals, **buckets}}


def _image(batch: Array) -> dict[str, Any]:
    """One sheet, with the pictures side by side."""
    from PIL import Image

    pictures = _as_bytes(batch[:MOST_PICTURES])
    count, channels, height, width = pictures.shape
    columns, rows = min(count, PICTURES_IN_A_ROW), math.ceil(count / PICTURES_IN_A_ROW)
    sheet = Image.new("RGB", (columns * width, rows * height))
    for place, picture in enumerate(pictures.repeat(3 // channels, axis=1).transpose(0, 2, 3, 1)):
        sheet.paste(Image.fromarray(picture), (place % columns * width, place // columns * height))
    sheet.save(png := io.BytesIO(), "PNG")
    size = {"height": sheet.height, "width": sheet.width, "colorspace": 3}
    return {"image": {**size, "encoded_image_string": png.getvalue()}}


def _as_bytes(pictures: Array) -> Array:
    """From black at 0 to white at 1, or further if the numbers go further."""
    if pictures.dtype == np.uint8:
        return pictures
    values = np.where(np.isfinite(pictures), pictures, 0).astype("float64")
    black, white = min(values.min(), 0), max(values.max(), 1)
    return np.rint((values - black) / (white - black) * 255).astype("uint8")


_FIELDS = {"scalar": _scalar, "histogram": _histogram, "image": _image}
