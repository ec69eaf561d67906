"""DataLoader, which turns each batch of a reader into a feed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor, to_array
from teachflow.dialects.paddle.fluid import unique_name
from teachflow.dialects.paddle.fluid._builder import new_variable
from teachflow.dialects.paddle.fluid._program import in_dygraph_mode
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.compiler import check_one_place
from teachflow.dialects.paddle.fluid.data_feeder import DataFeeder
from teachflow.dialects.paddle.fluid.lod_tensor import LoDTensor, holding
from teachflow.dialects.paddle.reader import Reader, batch
from teachflow.dialects.surface import refuse_unless_default


class DataLoader:
    """Loop over it, or over `loader()`. Make one with `from_generator`."""

    def __init__(self, feed_list: Sequence[Variable] | None, return_list: bool) -> None:
        self._eager = in_dygraph_mode()
        if not feed_list and not self._eager:
            raise UsageError("A DataLoader needs a feed_list: the variables that it feeds.")
        self._variables, self._return_list = list(feed_list or ()), return_list
        self._batches: Callable[[], Iterable[Sequence[Any]]] | None = None

    @staticmethod
    def from_generator(
        feed_list: Sequence[Variable] | None = None,
        capacity: int | None = None,
        use_double_buffer: bool = True,
        iterable: bool = True,
        return_list: bool = False,
        use_multiprocess: bool = False,
        drop_last: bool = True,
    ) -> "DataLoader":
        """The buffering arguments are hints. `drop_last` matters only with several Places."""
        refuse_unless_default("DataLoader", iterable=(iterable, True))
        return DataLoader(feed_list, return_list)

    def set_sample_generator(
        self, reader: Reader, batch_size: int, drop_last: bool = True, places: Any = None
    ) -> Self:
        """For a reader of single samples."""
        return self.set_sample_list_generator(batch(reader, batch_size, drop_last), places)

    def set_sample_list_generator(self, reader: Reader, places: Any = None) -> Self:
        """For a reader of lists of samples, as `paddle.batch` makes."""
        return self.set_batch_generator(lambda: map(self._columns, reader()), places)

    def set_batch_generator(self, reader: Reader, places: Any = None) -> Self:
        """For a reader that yields one whole array for each variable."""
        check_one_place(places)
        self._batches = reader
        return self

    def _columns(self, samples: Sequence[Any]) -> list[Any]:
        if self._eager:
            return [np.stack(column) for column in zip(*samples)]
        return list(DataFeeder(self._variables, None).feed(samples).values())

    def __iter__(self) -> Iterator[Any]:
        if self._batches is None:
            raise UsageError("This DataLoader has no reader.", "Call set_sample_list_generator.")
        return map(self._feed, self._batches())

    __call__ = __iter__

    def _feed(self, columns: Sequence[Any]) -> list[Any]:
        if self._eager:
            arrays = [Tensor(np.asarray(column)) for column in columns]
            return [new_variable(unique_name.generate("batch"), a.spec)._bind(a) for a in arrays]
        if len(columns) != len(self._variables):
            raise UsageError(
                f"A batch has {len(columns)} fields for {len(self._variables)} variables."
            )
        tensors = [c if isinstance(c, LoDTensor) else holding(to_array(c)) for c in columns]
        names = [variable.name for variable in self._variables]
        return [tensors if self._return_list else dict(zip(names, tensors))]
