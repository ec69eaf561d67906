"""The checks of the lesson "Pipelines"."""

from itertools import islice
from typing import Any

import numpy as np

from teachflow.data.pipeline import Stage
from teachflow.data.shuffling import Shuffle
from teachflow.notebook.checks._tensorflow import tf
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr

_MOST_ELEMENTS = 2000  # so that an endless dataset gets a hint too
_SAMPLES, _BATCH, _EPOCHS = 250, 16, 3


@exercise
def prepared(build: Any) -> str:
    pixels, labels = np.arange(0, 252, 14, dtype="uint8").reshape(3, 2, 3), [7, 2, 5]
    elements = _elements(call(build, tf.constant(pixels), tf.constant(labels)))
    if not all(isinstance(element, tuple) and len(element) == 2 for element in elements):
        raise Mistake("Each element should be a pair. Slice a tuple, and return both from `map`.")
    if [np.shape(picture) for picture, _ in elements] != [(2, 3)] * 3:
        raise Mistake("Each element should hold one picture and then its label, with no batches.")
    pictures = np.array([picture for picture, _ in elements])
    if pictures.dtype != "float32":
        raise Mistake(
            tr(
                "Your pictures are {dtype}. Use `tf.cast` to make them float32.",
                dtype=pictures.dtype,
            )
        )
    expect(
        pictures,
        pixels / 255,
        (pixels, "The pictures still go up to 255. Did you return the dataset that `map` gives?"),
        (
            pixels / 256,
            "Nearly: the brightest possible pixel is 255, and it should become exactly 1.",
        ),
        otherwise="Divide each picture by 255, and keep them in their order.",
    )
    expect([label for _, label in elements], labels, otherwise="Leave the labels as they are.")
    return "Each picture is scaled, and its label stays with it."


@exercise
def batches(batch_first: Any, repeat_first: Any) -> str:
    expect(
        batch_first,
        24,
        (28, "In the first pipeline, the short batch of each epoch is dropped."),
        (25, "In the first pipeline `batch` sees 50 samples at a time, and drops what is left."),
        (6, "That is one epoch of the first pipeline, and there are four."),
        otherwise="For the first pipeline, count the full batches in one epoch of 50.",
    )
    expect(
        repeat_first,
        25,
        (24, "The first is right. In the second, nothing tells `batch` where an epoch ends."),
        otherwise="The first is right. In the second, how many samples does `batch` get in all?",
    )
    return "The first drops 2 samples in each epoch. The second cuts one stream of 200 into eights."


@exercise
def for_training(build: Any) -> str:
    groups = _elements(call(build, tf.data.Dataset.range(_SAMPLES), _SAMPLES))
    if any(np.ndim(group) != 1 for group in groups):
        raise Mistake("Each element should be one batch of samples. Call `batch`, once.")
    if max(map(len, groups), default=0) != _BATCH:
        raise Mistake(tr("A full batch should hold {batch} samples.", batch=_BATCH))
    stream, everyone = np.concatenate(groups).tolist(), list(range(_SAMPLES))
    if len(stream) % _SAMPLES:
        raise Mistake("Some samples are missing. Keep the remainder.")
    if sorted(stream) != sorted(everyone * _EPOCHS):
        raise Mistake("Every sample should come out three times, once in each epoch.")
    epochs = [stream[start : start + _SAMPLES] for start in range(0, len(stream), _SAMPLES)]
    if epochs[0] == everyone:
        raise Mistake("The samples still come in their old order. Shuffle them.")
    if all(np.all(np.diff(group) % _SAMPLES == 1) for group in groups):
        raise Mistake("Each batch still holds neighbours. Put `shuffle` before `batch`.")
    if any(sorted(epoch) != everyone for epoch in epochs):
        raise Mistake("Some come out twice before others have once. Put `shuffle` before `repeat`.")
    if any(len(group) != _BATCH for group in groups[:-1]):
        raise Mistake("Each epoch ends in a short batch. Put `repeat` before `batch`.")
    if epochs[0] == epochs[1]:
        raise Mistake("Every epoch has the same order. Let `shuffle` pick a new one for each.")
    for count in (_SAMPLES, 20_000):  # no fixed size of buffer suits every count
        dataset = call(build, tf.data.Dataset.range(count), count)
        if (size := max(_buffer_sizes(dataset._recipe.stage), default=count)) < count:
            raise Mistake(
                tr(
                    "With {count:,} samples and a buffer of {size:,}, the last sample can never "
                    "be first. Make the buffer hold all `count`.",
                    count=count,
                    size=size,
                )
            )
    return "Each epoch is shuffled by itself, and `batch` cuts the three as one long stream."


def _buffer_sizes(stage: Stage) -> list[float]:
    own = [stage.capacity] if isinstance(stage, Shuffle) else []
    return own + [size for before in stage.inputs for size in _buffer_sizes(before)]


def _elements(dataset: Any) -> list[Any]:
    if not isinstance(dataset, tf.data.Dataset):
        raise Mistake(
            tr("Return the dataset itself, and not a {name}.", name=type(dataset).__name__)
        )
    elements = list(islice(dataset.as_numpy_iterator(), _MOST_ELEMENTS))
    if len(elements) == _MOST_ELEMENTS:
        raise Mistake(
            "Your dataset is far too long, or does not stop. Give `repeat` the number of epochs."
        )
    return elements
