"""Turns whatever `fit`, `evaluate` and `predict` are given into batches of tensors."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow.data import Dataset
from teachflow.dialects.tensorflow.keras._tensors import (
    floatx,
    generator,
    is_plain_list,
    to_array,
    to_tensors,
)
from teachflow.graphs.nests import leaves, map_structure


class PyDataset:
    """The base of your own source of batches, which has `__getitem__` and `__len__`."""

    def __init__(
        self, workers: int = 1, use_multiprocessing: bool = False, max_queue_size: int = 10
    ):
        """The arguments are hints."""

    def __getitem__(self, index: int) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a __getitem__ method.")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} needs a __len__ method.")

    def __iter__(self) -> Iterator[Any]:
        return (self[number] for number in range(len(self)))

    def on_epoch_end(self) -> None:
        pass


def unpack_x_y_sample_weight(data: Any) -> tuple[Any, Any, Any]:
    parts = tuple(data) if isinstance(data, tuple | list) else (data,)
    if not 1 <= len(parts) <= 3:
        raise UsageError(f"A batch is x, (x, y) or (x, y, weights), but has {len(parts)} parts.")
    x, y, sample_weight, *_ = *parts, None, None
    return x, y, sample_weight


def as_arrays(data: Any) -> Any:
    """A list of numbers is one array, and a list of arrays is several."""
    if isinstance(data, dict):
        return {key: as_arrays(part) for key, part in data.items()}
    if isinstance(data, tuple | list) and not is_plain_list(list(data)):
        return (list if isinstance(data, list) else tuple)(map(as_arrays, data))
    if data is not None and not hasattr(data, "__len__") and not hasattr(data, "__array__"):
        raise WrongTypeError(
            f"Keras cannot take a {type(data).__name__} as data.",
            "Give arrays, a tf.data.Dataset or a generator.",
        )
    if type(data).__name__ == "Series":  # of pandas, which Keras takes for a column
        return to_array(data)[:, None]
    try:
        return None if data is None else to_array(data)
    except ValueError:
        fix = "Pad them with keras.utils.pad_sequences."
        raise ShapeError("These rows have different lengths.", fix) from None


def is_stream(x: Any) -> bool:
    return isinstance(x, Dataset | PyDataset | Iterator)


def split_off(data: tuple[Any, ...], fraction: float) -> tuple[Any, Any]:
    """The samples to train on, and the last ones, to validate on."""
    if is_stream(data[0]):
        raise UsageError("validation_split needs arrays.", "Give validation_data instead.")
    arrays = tuple(map(as_arrays, data))
    count = _count(arrays)
    if not 0 < (cut := math.floor(count * (1 - fraction))) < count:
        raise UsageError(f"validation_split={fraction} leaves one part of {count} samples empty.")
    return map_structure(lambda x: x[:cut], arrays), map_structure(lambda x: x[cut:], arrays)


def _count(arrays: Any) -> int:
    sizes = [len(array) if array.ndim else 0 for array in leaves(arrays)]
    if len(set(sizes)) != 1 or not sizes[0]:
        raise ShapeError(
            f"The arrays must have the same number of samples, but have {sizes[:6]}.",
            "Give each one row for each sample. A list of arrays stands for several inputs.",
        )
    return sizes[0]


def with_class_weights(batch: Any, class_weight: dict[Any, float] | None) -> Any:
    if not class_weight:
        return batch
    x, y, weights = unpack_x_y_sample_weight(batch)
    if weights is not None or len(leaves(y)) != 1:
        raise UsageError("class_weight is for one output, and does not go with sample_weight.")
    y = np.asarray(y)
    classes = y if y.ndim < 2 else y[..., 0] if y.shape[-1] == 1 else y.argmax(-1)
    weigh = np.vectorize(lambda label: class_weight.get(round(label), 1.0), otypes=[floatx()])
    return x, batch[1], weigh(classes.astype("float64"))


def batches_to_adapt(data: Any, steps: int | None = None) -> Iterator[Any]:
    for batch in islice(data, steps) if is_stream(data) else [data]:
        if isinstance(batch, tuple | dict):
            fix = "Give it only the features: dataset.map(lambda x, y: x)."
            raise UsageError("adapt takes one array, or a dataset of single tensors.", fix)
        yield batch


class Batches:
    """Call it for one epoch's. With `steps`, an epoch goes on where the last one stopped."""

    def __init__(
        self,
        data: tuple[Any, Any, Any],
        batch_size: int | None,
        steps: int | None,
        shuffle: Any = False,
        class_weight: Any = None,
    ) -> None:
        self._source, self._shuffle, self._class_weight = data[0], shuffle, class_weight
        self._steps = None if steps is None else whole_number("The steps", int(steps))
        self._rest: Iterator[Any] | None = None
        self._length: int | None = None
        self.sizes_vary = True
        if not is_stream(data[0]):
            self._size = whole_number("batch_size", 32 if batch_size is None else batch_size)
            given = data if data[2] is not None else data[:2] if data[1] is not None else data[:1]
            self._source = tuple(map(as_arrays, given))
            self._samples = _count(self._source)
            self._length = math.ceil(self._samples / self._size)
            self.sizes_vary = self._samples > self._size and self._samples % self._size > 0
        elif data[1] is not None or data[2] is not None:
            raise UsageError("A dataset gives the labels itself.", "Leave out y and sample_weight.")
        elif isinstance(data[0], Dataset):
            self._length = max(count := int(data[0].cardinality()), 0) or None
            if count == -1 and steps is None:
                fix = "Leave out repeat(), or give steps_per_epoch, validation_steps or steps."
                raise UsageError("This dataset never ends.", fix)
        elif isinstance(data[0], PyDataset):
            self._length = len(data[0])
        self.count = self._steps or self._length  # of an epoch's, if that is known

    def __call__(self, afresh: bool = False) -> Iterator[Any]:
        if self._rest is None or self._steps is None or afresh:
            self._rest, self._taken = self._one_pass(), 0
        done = 0
        for batch in islice(self._rest, self._steps):
            done, self._taken = done + 1, self._taken + 1
            batch = with_class_weights(batch, self._class_weight)
            parts = [to_tensors(x, floatx()) for x in unpack_x_y_sample_weight(batch)]
            yield tuple(parts[: len(batch)]) if isinstance(batch, tuple | list) else parts[0]
        if not done:
            fix = "A generator can be read only once: make it endless, or use a tf.data.Dataset."
            raise UsageError("The data has no batch.", fix)
        if self._steps and done < self._steps:
            note_quirk("The data ran out before the steps did, which ends an epoch early.")
        if self._taken == self._length or done != self._steps:
            self._rest = None
        self.count = self._steps or done
        if isinstance(self._source, PyDataset):
            self._source.on_epoch_end()

    def _one_pass(self) -> Iterator[Any]:
        source: Any = self._source
        if not isinstance(source, tuple | PyDataset):
            return (batch for batch in source)
        count = self._samples if isinstance(source, tuple) else len(source)
        order = generator().permutation(count) if self._shuffle else np.arange(count)
        if isinstance(source, PyDataset):
            return (source[int(number)] for number in order)
        parts = (order[start : start + self._size] for start in range(0, count, self._size))
        batches = (map_structure(lambda x: x[rows], source) for rows in parts)  # noqa: B023
        return (batch if len(leaves(batch)) > 1 else batch[0] for batch in batches)
