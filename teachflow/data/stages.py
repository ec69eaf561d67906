"""The stages of a pipeline, which change, choose, group, repeat or keep its elements.

Every dialect builds its pipelines from these, and from the shuffles in `shuffling.py`.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice, repeat
from typing import Any

from teachflow.core.errors import TeachflowError
from teachflow.core.journal import about_to_change
from teachflow.data.pipeline import Count, Pass, Stage, function_name, previews

Function = Callable[[Any], Any]
Join = Callable[[list[Any]], Any]
_ENDED = object()


class Source(Stage):
    """The samples of `start()`, which is called anew for each pass."""

    action = "source"

    def __init__(self, title: str, start: Callable[[], Iterable[Any]], count: Count = None) -> None:
        super().__init__(title)
        self.start, self.count, self.user_code = start, count, start

    def run(self, this: Pass) -> Iterator[Any]:
        yield from self.start()


class Map(Stage):
    """`function` of each element."""

    action = "map"

    def __init__(self, before: Stage, function: Function) -> None:
        super().__init__(f"map({function_name(function)})", before)
        self.function, self.count, self.user_code = function, before.count, function

    def for_this_pass(self) -> Function:
        """The function. A subclass can give each pass a fresh one, with a state of its own."""
        return self.function

    def run(self, this: Pass) -> Iterator[Any]:
        return self.results(this.changing(self.for_this_pass()), this.read())

    def results(self, function: Function, elements: Iterator[Any]) -> Iterator[Any]:
        for number, element in enumerate(elements):
            try:
                result = function(element)
            except Exception as error:
                _say_where(error, f"In {self.title}, at sample {number} (counting from 0)")
                raise
            yield result


class Filter(Map):
    """The elements for which `function` is true."""

    action = "filter"

    def __init__(self, before: Stage, function: Function) -> None:
        super().__init__(before, function)
        self.title, self.count = f"filter({function_name(function)})", None

    def run(self, this: Pass) -> Iterator[Any]:
        keeps = this.inspecting(self.for_this_pass())
        return chain.from_iterable(self.results(lambda x: [x] if keeps(x) else [], this.read()))


class FlatMap(Map):
    """All that `function` yields for the first element, then all for the next."""

    action = "flat_map"

    def __init__(self, before: Stage, function: Function) -> None:
        super().__init__(before, function)
        self.title, self.count = f"flat_map({function_name(function)})", None

    def run(self, this: Pass) -> Iterator[Any]:
        return chain.from_iterable(self.results(this.splitting(self.for_this_pass()), this.read()))


class Unbatch(FlatMap):
    """The members of each batch, which `function` takes apart."""

    action = "unbatch"


class Batch(Stage):
    """Each `size` elements joined into one. The last batch may be short, unless it is dropped."""

    action = "batch"

    def __init__(self, before: Stage, size: int, drop_short: bool = False, join: Join = list):
        super().__init__(f"batch({size})", before)
        self.size = self.capacity = size
        self.drop_short, self.join = drop_short, join
        self.count = _windows(before.count, size if drop_short else 1, size)

    def run(self, this: Pass) -> Iterator[Any]:
        return map(this.joining(self.join), self.groups(this.read(), repeat(self.size)))

    def groups(self, elements: Iterator[Any], sizes: Iterable[int]) -> Iterator[list[Any]]:
        for size in sizes:
            group = list(islice(elements, size))
            if not group or (self.drop_short and len(group) < size):
                return
            yield group


class Window(Stage):
    """Batches that start `shift` elements apart, and so may overlap, of every `stride`th one."""

    action = "window"

    def __init__(
        self, before: Stage, size: int, shift: int, stride: int, drop_short: bool, join: Join
    ) -> None:
        super().__init__(f"window({size})", before)
        self.span = self.capacity = (size - 1) * stride + 1
        self.shift, self.stride, self.drop_short, self.join = shift, stride, drop_short, join
        self.count = _windows(before.count, self.span if drop_short else 1, shift)

    def run(self, this: Pass) -> Iterator[Any]:
        return map(this.joining(self.join), self._groups(this.read()))

    def _groups(self, elements: Iterator[Any]) -> Iterator[list[Any]]:
        held = list(islice(elements, self.span))
        while len(held) >= (self.span if self.drop_short else 1):
            yield held[:: self.stride]
            between = max(self.shift - self.span, 0)
            held = held[self.shift :]
            held += islice(elements, between, between + self.span - len(held))


class Slice(Stage):
    """The elements from number `start` up to `stop`, which is `skip` and `take` in one."""

    def __init__(self, before: Stage, start: int = 0, stop: int | None = None) -> None:
        super().__init__(f"skip({start})" if stop is None else f"take({stop})", before)
        self.action = "skip" if stop is None else "take"
        self.start, self.stop = start, stop
        if before.count is not None:
            self.count = max(min(before.count, math.inf if stop is None else stop) - start, 0)

    def run(self, this: Pass) -> Iterator[Any]:
        return islice(this.read(), self.start, self.stop)


class Repeat(Stage):
    """One pass after another, each of which is an epoch: `times` of them, or without end."""

    action = "repeat"

    def __init__(self, before: Stage, times: int | None = None) -> None:
        super().__init__(f"repeat({'' if times is None else times})", before)
        self.times = times
        if times == 0 or before.count == 0:
            self.count = 0
        elif times is None:
            self.count = math.inf
        elif before.count is not None:
            self.count = times * before.count

    def run(self, this: Pass) -> Iterator[Any]:
        if self.times is None:
            return self._endlessly(this)
        return _one_after_another(lambda n: this.read(epoch=n + 1), self.times)

    def _endlessly(self, this: Pass) -> Iterator[Any]:
        for epoch in count(1):
            element = _ENDED
            for element in this.read(epoch=epoch):
                yield element
            if element is _ENDED:  # or an empty input would be asked again for ever
                return


class Chain(Stage):
    """All elements of the first input, then all of the next."""

    action = "chain"

    def __init__(self, *inputs: Stage) -> None:
        super().__init__("chain", *inputs)
        known = [stage.count for stage in inputs if stage.count is not None]
        self.count = sum(known) if len(known) == len(inputs) or math.inf in known else None

    def run(self, this: Pass) -> Iterator[Any]:
        return _one_after_another(this.read, len(self.inputs))


class Zip(Stage):
    """One element of each input, joined. It ends with the shortest, or raises `uneven()`."""

    action = "zip"

    def __init__(
        self, *inputs: Stage, join: Join = tuple, uneven: Callable[[], Exception] | None = None
    ) -> None:
        super().__init__("zip", *inputs)
        self.join, self.uneven = join, uneven
        known = [stage.count for stage in inputs if stage.count is not None]
        self.count = min(known, default=0) if len(known) == len(inputs) else None

    def run(self, this: Pass) -> Iterator[Any]:
        passes = [this.read(number) for number in range(len(self.inputs))]
        rows = self._even_rows(passes, self.uneven) if self.uneven else map(list, zip(*passes))
        return map(this.joining(self.join), rows)

    @staticmethod
    def _even_rows(
        passes: list[Iterator[Any]], uneven: Callable[[], Exception]
    ) -> Iterator[list[Any]]:
        while row := [element for one in passes for element in islice(one, 1)]:
            if len(row) < len(passes):
                raise uneven()
            yield row


class Cache(Stage):
    """The same elements, from memory once a pass has run to its end.

    With `at_once`, the first pass reads them all before it gives any.
    """

    action = "cache"

    def __init__(self, before: Stage, at_once: bool = False) -> None:
        super().__init__("cache()", before)
        self.at_once, self.count = at_once, before.count
        self.capacity = math.inf if at_once else 0
        self.kept: tuple[Any, ...] | None = None

    def run(self, this: Pass) -> Iterator[Any]:
        if self.kept is not None:
            return iter(self.kept)
        elements = self._keeping(this.read(), this.inspecting(lambda value: value))
        return iter(list(elements)) if self.at_once else elements

    def _keeping(self, elements: Iterator[Any], value_of: Function) -> Iterator[Any]:
        seen = []
        for element in elements:
            seen.append(value_of(element))
            yield element
        if previews.get():  # which must not leave it full
            about_to_change(self, "kept")
        self.kept = tuple(seen)


class Prefetch(Stage):
    """The same elements. Reading ahead is a hint, which changes none of them."""

    action = "prefetch"

    def __init__(self, before: Stage) -> None:
        super().__init__("prefetch", before)
        self.count = before.count

    def run(self, this: Pass) -> Iterator[Any]:
        return this.read()


def _one_after_another(start: Callable[[int], Iterator[Any]], passes: int) -> Iterator[Any]:
    """The first pass starts now, as any stage's input does, and each other in its turn."""
    later = chain.from_iterable(map(start, range(1, passes)))
    return chain(start(0), later) if passes else later


def _windows(elements: Count, least: int, shift: int) -> Count:
    """How many groups of at least `least` elements there are, if they start `shift` apart."""
    if elements is None or elements == math.inf:
        return elements
    return max((elements - least) // shift + 1, 0)


def _say_where(error: Exception, where: str) -> None:
    if isinstance(error, TeachflowError):
        error.problem = f"{where}: {error.problem}"
    else:
        error.add_note(f"{where}.")  # the user's own exception keeps its class and traceback
