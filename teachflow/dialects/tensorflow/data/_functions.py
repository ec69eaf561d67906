"""The function that is given to `map` or `filter`: it is traced once, and the trace is run."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from functools import partial
from itertools import combinations_with_replacement, compress, islice
from typing import Any

import numpy as np

from teachflow.core import tensor as core
from teachflow.core.errors import TeachflowError, UnsupportedName, WrongTypeError
from teachflow.core.journal import journals
from teachflow.core.place import CPUPlace, current_place, using
from teachflow.core.plan import Plan
from teachflow.core.watch import attached
from teachflow.data import elements, stages
from teachflow.data.pipeline import Stage, check_function, function_name
from teachflow.dialects.tensorflow._python_calls import Shapeless
from teachflow.dialects.tensorflow._seeds import is_seeded, streams_in
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow._tracing import DIALECT
from teachflow.dialects.tensorflow.data import _specs
from teachflow.dialects.tensorflow.data._recipe import HELD, Held, Recipe
from teachflow.dialects.tensorflow.errors import as_invalid_argument
from teachflow.graphs.recompiling import rewritten
from teachflow.graphs.trace import Trace
from teachflow.graphs.tracing import trace
from teachflow_kernels.arrays import Array, move
from teachflow_kernels.philox import Philox

Runner = Callable[[Any], Any]  # from an element to an element
_HIGHEST_RANK, _MOST_TRIES = 6, 100
_DECLARE = "The shapes here are unknown: declare them with output_signature or set_shape."


class Traced:
    """A function of one element. The parts of a plain tuple are its separate arguments."""

    def __init__(self, function: Any, spec: Any, dataset: Callable[[Recipe], Any]) -> None:
        self.given, self._dataset = spec, dataset
        tensors = [
            part._core if isinstance(part, TensorSpec) else HELD for part in elements.parts(spec)
        ]
        self.graph = trace(partial(self._call, function), tensors, dialect=DIALECT, rewrite=False)
        self.captures = list(self.graph.captures)  # from a function that is traced around this one
        self.graph.parameters += self.captures
        self.streams = streams_in(self.graph)

    def _call(self, function: Any, *tensors: Any) -> list[Any]:
        given = map(partial(for_the_user, self._dataset), elements.parts(self.given), tensors)
        element = elements.with_parts(self.given, given)
        result = rewritten(function, always=True)(*_arguments(element))
        result = tuple(result) if isinstance(result, list) else result
        self._result = elements.each_part(_inside, result)
        self.spec = elements.each_part(_spec_of, self._result, result)
        return [wrap(x) for part in elements.parts(self._result) for x in _tensors_for(part)]

    def runner(self, captured: Sequence[Array]) -> Runner:
        """The function for one pass, on arrays."""
        unpack, pack = elements.unpacker(self.given), elements.packer(self.spec)
        is_plain = current_place().xp is np and _only_tensors((self.given, self.spec))
        run = _repeatable(self.graph) if is_plain else self._run_on_anything
        if seeded := [stream for stream in self.streams if is_seeded(stream.seeds)]:
            run = partial(_resuming, dict.fromkeys(seeded, 0), run)

        def runner(element: Any) -> Any:
            try:
                return pack(run([*unpack(element), *captured] if captured else unpack(element)))
            except TeachflowError as error:
                raise as_invalid_argument(error) from None

        return runner

    def _run_on_anything(self, parts: Sequence[Any]) -> list[Any]:
        arrays = [Held(x) if isinstance(x, Stage | None) else x for x in parts]
        with using(CPUPlace()):  # a pipeline runs on the host, and only its batches are copied
            values = dict(zip(self.graph.outputs, self.graph.run(arrays)))
        return [_value_of(part, values) for part in elements.parts(self._result)]


class ElementFunction:
    """A user's function with its trace. It has several if the elements' ranks are not declared."""

    def __init__(self, function: Any, spec: Any, where: str, dataset: Any) -> None:
        _check_callable(function, spec, where)
        self.title = f"{where}({function_name(function)})"
        self.function, self._given, self._dataset = function, spec, dataset
        self._traces: dict[tuple[int, ...], Traced] = {}
        self._unranked = [not getattr(part, "shape", True) for part in elements.parts(spec)]
        self.is_ranked = not any(self._unranked)
        first = self._first = self._trace_for(()) if self.is_ranked else self._any_trace()
        self.captures = first.captures
        self.spec = first.spec if self.is_ranked else _specs.reshaped(first.spec, lambda _: None)

    def runner(self, captured: Sequence[Array]) -> Runner:
        if self.is_ranked:
            return self._first.runner(captured)
        runners: dict[Traced, Runner] = {}

        def by_rank(element: Any) -> Any:
            parts = compress(elements.parts(element), self._unranked)
            traced = self._trace_for(tuple(map(np.ndim, parts)))
            if traced not in runners:
                runners[traced] = traced.runner(captured)
            return runners[traced](element)

        return by_rank

    def _any_trace(self) -> Traced:
        """One that tells the results' dtypes. To read an element would run the user's generator."""
        errors = []
        for ranks in islice(_likely_ranks(sum(self._unranked)), _MOST_TRIES):
            try:
                return self._trace_for(ranks)
            except (WrongTypeError, UnsupportedName):  # which no other rank would mend
                raise
            except TeachflowError as error:
                errors.append(error)
        errors[0].fix = f"{errors[0].fix} {_DECLARE}".strip()
        raise errors[0]

    def _trace_for(self, ranks: tuple[int, ...]) -> Traced:
        """`ranks` has one for each part whose own is not declared."""
        if ranks not in self._traces:
            remaining = iter(ranks)
            parts = (
                TensorSpec([None] * next(remaining), part.dtype) if unranked else part
                for part, unranked in zip(elements.parts(self._given), self._unranked)
            )
            spec = elements.with_parts(self._given, parts)
            self._traces[ranks] = Traced(self.function, spec, self._dataset)
        return self._traces[ranks]


class _RunsATrace(stages.Map):
    def __init__(self, traced: ElementFunction, before: Stage, *captured: Array) -> None:
        super().__init__(before, traced.runner(captured))
        self.title, self.traced, self.captured = traced.title, traced, captured
        self.user_code = traced.function

    def for_this_pass(self) -> Runner:
        return self.traced.runner(self.captured)


class Map(_RunsATrace):
    pass


class Filter(_RunsATrace, stages.Filter):
    pass


class FlatMap(_RunsATrace, stages.FlatMap):
    pass


def for_the_user(dataset: Callable[[Recipe], Any], spec: Any, tensor: Any) -> Any:
    """A symbolic part of an element, which stands for a dataset or None if its spec says so."""
    if isinstance(spec, _specs.DatasetSpec):
        return dataset(Recipe(spec.element_spec, lambda held: held.thing, unwrap(tensor)))
    return tensor if isinstance(spec, TensorSpec) else None


def _likely_ranks(count: int) -> Iterator[tuple[int, ...]]:
    """Ranks for this many tensors: first the same for all, then any, with the fewest axes first."""
    yield from ((rank,) * count for rank in range(_HIGHEST_RANK + 1))
    for total in range(1, _HIGHEST_RANK * count):
        for owners in combinations_with_replacement(range(count), total):
            if len(set(ranks := tuple(map(owners.count, range(count))))) > 1:
                yield ranks


def _arguments(element: Any) -> tuple[Any, ...]:
    return element if type(element) is tuple else (element,)


def _check_callable(function: Any, spec: Any, where: str) -> None:
    check_function(where, function)
    count = len(_arguments(spec))
    try:
        inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except ValueError:  # a built-in function, which does not say what it takes
        pass
    except TypeError:
        raise WrongTypeError(
            f"{where} gives your function {count} argument{'s' * (count != 1)}, "
            f"{_specs.words_for(spec)}, but it takes {inspect.signature(function)}.",
            "Take one argument for each part of a tuple: lambda x, y: ... for pairs.",
        ) from None


def _inside(returned: Any) -> Recipe | core.Tensor | None:
    if isinstance(returned, Shapeless) and not returned.has_shape():
        return returned.loose
    return None if returned is None else getattr(returned, "_recipe", None) or unwrap(returned)


def _spec_of(part: Recipe | core.Tensor | None, returned: Any) -> Any:
    if isinstance(returned, Shapeless):
        return TensorSpec.from_tensor(returned)
    if isinstance(part, Recipe):
        return _specs.DatasetSpec(part.spec)
    return _specs.NoneTensorSpec() if part is None else _specs.spec_of(part)


def _tensors_for(part: Recipe | core.Tensor | None) -> list[core.Tensor]:
    return part.needs if isinstance(part, Recipe) else [] if part is None else [part]


def _value_of(part: Recipe | core.Tensor | None, values: dict[core.Tensor, Array]) -> Any:
    if isinstance(part, Recipe):
        return part.stage_for(values)
    return None if part is None else move(values[part], np)


def _only_tensors(spec: Any) -> bool:
    return all(isinstance(part, TensorSpec) for part in elements.parts(spec))


def _repeatable(graph: Trace) -> Callable[[Sequence[Array]], Sequence[Array]]:
    """`graph.run`, for each of a million samples. With no variables, its Plan alone will do."""
    if graph.reads or graph.writes:
        return graph.run
    made = [y for node in graph.nodes for y in node.outputs]
    is_known = not any(None in x.shape for x in graph.parameters + made)
    run = Plan(graph.nodes, graph.parameters, graph.outputs, np).run
    with np.errstate(all="ignore"), attached.emptied(), journals.emptied():
        quiet = copy_context().run  # entering errstate for each sample would cost as much as an op
    return lambda x: graph.run(x) if attached.get() or journals.get() else quiet(run, x, is_known)


def _resuming(positions: dict[Philox, int], run: Runner, arrays: Any) -> Any:
    """Seeded random numbers start again with each pass, and passes may take turns."""
    for stream, position in positions.items():
        stream.position = position
    results = run(arrays)
    positions.update((stream, stream.position) for stream in positions)
    return results
