"""TextFileDataset, which has a row for each line that is not empty."""

import glob
from collections.abc import Sequence
from itertools import chain, groupby, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of, whole_number
from teachflow.data import sampling
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import config
from teachflow.dialects.mindspore.dataset._rows import Row
from teachflow.dialects.mindspore.dataset._sampling import Sampler, Shuffle, shard
from teachflow.dialects.mindspore.dataset._sources import SourceDataset
from teachflow.dialects.surface import refuse_unless_default
from teachflow.files.reading import to_path
from teachflow.text.decoding import read_text


class TextFileDataset(SourceDataset):
    """One column, `text`. The files may be patterns, and are taken in the order of their names."""

    def __init__(
        self,
        dataset_files: Any,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Shuffle | bool = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: None = None,
    ) -> None:
        refuse_unless_default("TextFileDataset", cache=(cache, None))
        one_of("shuffle", shuffle, (*Shuffle, True, False))
        workers = num_parallel_workers or config.get_num_parallel_workers()
        files = enumerate(map(lines_of, _paths(dataset_files)))
        lines = [(number, line) for number, file in files for line in file if line]
        numbers = sampling.shard(
            np.arange(len(lines)), *shard(num_shards, shard_id), in_blocks=True
        )
        lines, size = [lines[number] for number in numbers], len(numbers)

        def read(row: int) -> Row:
            return {"text": np.array(lines[row][1])}

        if shuffle in (Shuffle.GLOBAL, True):
            self._number_rows(["text"], size, read, num_samples, True, None, None, None)
        else:
            rows = [list(run) for _, run in groupby(range(size), lambda row: lines[row][0])]
            turns = _InTurns(rows, workers, shuffle is Shuffle.FILES, num_samples)
            self._number_rows(["text"], size, read, None, None, turns, None, None)


class _InTurns(Sampler):
    """MindSpore deals the files out to its workers, and takes one line from each worker in turn."""

    def __init__(self, files: list[list[int]], workers: int, shuffled: bool, most: Any) -> None:
        super().__init__(most)
        self._files, self._shuffled = files, shuffled
        self._workers = min(whole_number("num_parallel_workers", workers), len(files))

    def _numbers(self, size: int, rng: np.random.Generator) -> Sequence[int]:
        files = self._files
        if self._shuffled:
            files = [files[number] for number in rng.permutation(len(files))]
        dealt = [chain(*files[first :: self._workers]) for first in range(self._workers)]
        return [row for turn in zip_longest(*dealt) for row in turn if row is not None]


def lines_of(path: Path) -> list[str]:
    lines = read_text(path).split("\n")
    return lines if lines[-1] else lines[:-1]


def _paths(given: Any) -> list[Path]:
    """A pattern that matches no file is kept, so that reading it fails by name."""
    paths: list[Path] = []
    for path in map(to_path, given if isinstance(given, list | tuple) and given else [given]):
        matches = [] if path.is_file() else map(Path, glob.glob(str(path), recursive=True))
        paths += [match for match in matches if match.is_file()] or [path]
    return sorted(paths, key=str)


__all__ = ["TextFileDataset"]
publish(globals())
