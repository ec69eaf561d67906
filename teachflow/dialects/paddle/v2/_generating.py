"""v2's `beam_search`: the search of `teachflow.text`, with a group's step as its model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.executor import execute
from teachflow.core.place import CPUPlace
from teachflow.core.program import Program, input
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, all_or_none, new_name, same_size
from teachflow.dialects.paddle.v2._groups import Step
from teachflow.dialects.paddle.v2._network import declared
from teachflow.ops.shapes import INT64
from teachflow.ops.taps import call_python
from teachflow.text import beam
from teachflow.text.vocabulary import Vocabulary
from teachflow_kernels.arrays import array_module, on_host
from teachflow_kernels.precision import FLOAT32

Feed = dict[str, Any]


def beam_search(
    step: Callable[..., Layer], input: Any, bos_id: int, eos_id: int, beam_size: int,
    max_length: int = 500, name: str | None = None, num_results_per_sample: int | None = None,
) -> Layer:  # fmt: skip
    """The likeliest sentences for each sample, from a `step` that gives each next word's chance.

    The field "prob" has a row of log probabilities for each sample. In the field "id", each
    sentence is its length, its words and then -1, or only its words if just one is wanted.
    """
    name, count = new_name(name, "beam_search"), min(num_results_per_sample or beam_size, beam_size)
    with all_or_none():
        body = Step(name, step, input)
        if body.stepped or not body.word or not body.outside:
            raise UsageError(
                "beam_search takes a GeneratedInput, and a StaticInput for the samples."
            )
        size = same_size(
            "beam_search", body.word, body.out, fix="Give the step a row for each word."
        )
        if not (0 <= bos_id < size and 0 <= eos_id < size):
            raise UsageError(f"bos_id and eos_id are ids from 0 to {size - 1}.")
        model = _Model(body, body.word, eos_id)

    def search(feed: Feed) -> tuple[Any, Any]:
        ids, scores = [], []
        for sample in _samples(body, feed):
            next_word = model.next_word(feed | sample)
            found = beam.beam_search(next_word, model.words, [str(bos_id)], beam_size, max_length)
            for path in found[:count]:
                words = [eos_id if word == "<e>" else int(word) for word in path.words]
                ids += [len(words), *words, -1] if count > 1 else words
            scores.append([*(path.log_probability for path in found), *[-np.inf] * count][:count])
        return np.array(ids, INT64), np.array(scores, FLOAT32)

    def compute(outside: dict[Layer, Value], weights: dict[str, Tensor]) -> Value:
        fed: Feed = {**weights, **{x.name: value.rows for x, value in outside.items()}}
        fed |= {f"{x.name}.lengths": outside[x].lengths for x in outside if x.sequence}

        def run(*arrays: Any) -> Any:
            return on_host(lambda *own: search(dict(zip(fed, own))), array_module(*arrays), *arrays)

        specs = [Spec((None,), INT64), Spec((None, count), FLOAT32)]
        ids, scores = call_python(run, list(fed.values()), specs, "beam_search")
        return Value(ids, fields={"prob": scores})

    layer = body.as_layer(name, "beam_search", compute)
    layer.is_id = True
    return add(layer, pools=True)


class _Model:
    """The step as a Program. After `<unk>` and `<e>`, its words are the ids, written out."""

    def __init__(self, body: Step, word: Layer, end: int) -> None:
        self.words = Vocabulary(dict.fromkeys(map(str, range(word.size)), 0))
        self._word, self._end, self._states = word.name, end, [state.name for state in body.links]
        with Program() as program:
            given = {x: declared(x) for x in (word, *body.static, *body.links)}
            values = body.network.apply(given, lambda weight: input(weight.name, weight.shape))
        self._program = program.clone(for_test=True)
        self._targets = [values[layer].rows for layer in (body.out, *body.links.values())]

    def next_word(self, feed: Feed) -> Callable[[list[int]], Any]:
        states: dict[tuple[int, ...], Feed] = {(): {}}  # after each path that has been tried

        def probabilities(ids: list[int]) -> Any:
            now = feed | states[tuple(ids[:-1])] | {self._word: np.array([ids[-1] - 2])}
            [p], *following = execute(self._program, now, self._targets, CPUPlace())
            states[tuple(ids)] = dict(zip(self._states, following))
            return np.concatenate([[0, p[self._end]], p * (np.arange(len(p)) != self._end)])

        return probabilities


def _samples(body: Step, feed: Feed) -> list[Feed]:
    """For each sample, its own rows of the step's inputs, and its first states."""
    columns: dict[str, list[Any]] = {}
    for layer in body.outside:
        rows = feed[layer.name]
        lengths = feed[f"{layer.name}.lengths"] if layer.sequence else np.ones(len(rows), INT64)
        columns[layer.name] = np.split(rows, lengths.cumsum()[:-1])
        columns[f"{layer.name}.lengths"] = list(lengths[:, None])
    zeros = {state.name: np.zeros((1, state.size), FLOAT32) for state in body.links}
    return [zeros | dict(zip(columns, sample)) for sample in zip(*columns.values())]
