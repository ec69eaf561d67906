"""`dynamic_decode`, which feeds a decoder its own choices, and the decoder for beam search."""

from typing import Any, NamedTuple

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._builder import Builder
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers import arithmetic as maths
from teachflow.dialects.paddle.fluid.layers import inputs as make
from teachflow.dialects.paddle.fluid.layers.cells import RNNCell, chosen, swap_batch_and_time
from teachflow.dialects.paddle.fluid.layers.classification import log_softmax, topk
from teachflow.dialects.paddle.fluid.layers.recurrences import Loop
from teachflow.dialects.paddle.fluid.layers.shaping import (
    cast,
    expand,
    gather_nd,
    reshape,
    shape,
    stack,
    unsqueeze,
)
from teachflow.dialects.surface import refuse_unless_default
from teachflow.graphs.nests import leaves, map_structure, refill

__all__ = ["BeamSearchDecoder", "Decoder", "dynamic_decode", "gather_tree"]

_NEVER = -1e9  # the log probability of what must not be chosen


def gather_tree(ids: Variable, parents: Variable) -> Variable:
    """Whole paths, from each step's words and the beams that they went on from."""
    return Builder("gather_tree").op(Ids=ids, Parents=parents)


class Decoder:
    """Subclass it, and write `initialize`, `step` and perhaps `finalize`, as below."""

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        return outputs, final_states


class BeamSearchDecoder(Decoder):
    """Keeps `beam_size` paths for each sample. Its own tensors are [batch, beam_size, ...]."""

    class OutputWrapper(NamedTuple):
        scores: Variable
        predicted_ids: Variable
        parent_ids: Variable

    class StateWrapper(NamedTuple):
        cell_states: Any
        log_probs: Variable
        finished: Variable
        lengths: Variable

    def __init__(
        self, cell: RNNCell, start_token: int, end_token: int, beam_size: int,
        embedding_fn: Any = None, output_fn: Any = None,
    ) -> None:  # fmt: skip
        self.cell, self.beam_size = cell, beam_size
        self.start_token, self.end_token = start_token, end_token
        self.embedding_fn, self.output_fn = (
            embedding_fn or (lambda x: x),
            output_fn or (lambda x: x),
        )

    @staticmethod
    def tile_beam_merge_with_batch(x: Variable, beam_size: int) -> Variable:
        """Each row of x, `beam_size` times in a row."""
        return _merged(_for_each_beam(x, beam_size))

    def initialize(self, initial_cell_states: Any) -> tuple[Any, Any, Variable]:
        """The first inputs, the first states, and which paths are finished."""
        if initial_cell_states is None:
            raise UsageError("A beam search needs the cell's first states.", "Pass them as inits.")
        like, beams = leaves(initial_cell_states)[0], self.beam_size

        def filled(dtype: str, value: int) -> Variable:
            return make.fill_constant_batch_size_like(like, [-1, beams], dtype, value)

        self._samples = _for_each_beam(make.range(0, shape(like)[0], 1, "int64"), beams)
        # All beams start alike, so only one may go on, or they would all choose the same word.
        scores = filled("float32", 0) + make.assign(np.array([0] + [_NEVER] * (beams - 1), "f"))
        states = map_structure(lambda x: _for_each_beam(x, beams), initial_cell_states)
        start = self.StateWrapper(states, scores, filled("bool", False), filled("int64", 0))
        return self.embedding_fn(filled("int64", self.start_token)), start, start.finished

    def step(self, time: Variable, inputs: Any, states: Any, **kwargs: Any) -> tuple[Any, ...]:
        """This step's outputs, the next states, the next inputs, and which paths are finished."""
        results = self.cell(*map_structure(_merged, [inputs, states.cell_states]), **kwargs)
        out, following = map_structure(self._split, results)
        logs = log_softmax(self.output_fn(out))
        words = logs.shape[-1]
        only_end = make.assign(np.where(np.arange(words) == self.end_token, 0, _NEVER).astype("f"))
        logs = chosen(states.finished, make.zeros_like(logs) + only_end, logs)
        totals = maths.elementwise_add(logs, states.log_probs, axis=0)
        scores, best = topk(reshape(totals, [-1, self.beam_size * words]), self.beam_size)
        parents, ids = best // words, best % words
        places = stack([self._samples, parents], 2)
        following, ended, lengths = map_structure(
            lambda x: gather_nd(x, places), [following, states.finished, states.lengths]
        )
        lengths = lengths + cast(maths.logical_not(ended), "int64")
        ended = maths.logical_or(ended, ids == self.end_token)
        state = self.StateWrapper(following, scores, ended, lengths)
        return self.OutputWrapper(scores, ids, parents), state, self.embedding_fn(ids), ended

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        return gather_tree(outputs.predicted_ids, outputs.parent_ids), final_states

    def _split(self, x: Variable) -> Variable:
        return reshape(x, [-1, self.beam_size, *_sizes(x, 1)])


def _for_each_beam(x: Variable, beams: int) -> Variable:
    return expand(unsqueeze(x, 1), [1, beams] + [1] * (len(x.shape) - 1))


def _merged(x: Variable) -> Variable:
    return reshape(x, [-1, *_sizes(x, 2)])


def _sizes(x: Variable, start: int) -> list[Any]:
    return [
        shape(x)[axis] if size < 0 else size for axis, size in enumerate(x.shape) if axis >= start
    ]


class _Decoding(Loop):
    finished: Variable
    last: int | None

    def _decide(self) -> None:
        maths.logical_not(maths.reduce_all(self.finished), self.going)
        if self.last is not None:
            maths.logical_and(self.going, self.position <= self.last, self.going)


def dynamic_decode(
    decoder: Any, inits: Any = None, max_step_num: int | None = None,
    output_time_major: bool = False, impute_finished: bool = False, is_test: bool = False,
    return_length: bool = False, **kwargs: Any,
) -> tuple[Any, ...]:  # fmt: skip
    """The outputs and the last states, once all are finished or after step `max_step_num`."""
    refuse_unless_default("dynamic_decode", impute_finished=(impute_finished, False))
    start, loop = decoder.initialize(inits), _Decoding()
    lengths = make.zeros_like(cast(start[2], "int64"))
    with loop.block():
        inputs, states, finished, lengths = carried = map_structure(loop.carry, [*start, lengths])
        loop.finished, loop.last = finished, max_step_num
        with loop.outside():
            loop._decide()
        outputs, next_states, next_inputs, ended = decoder.step(
            loop.position, inputs, states, **kwargs
        )
        longer = lengths + cast(maths.logical_not(finished), "int64")
        following = [next_inputs, next_states, maths.logical_or(finished, ended), longer]
        for old, new in zip(leaves(carried), leaves(following), strict=True):
            loop.update_memory(old, new)
        loop.output(*leaves(outputs))
    outputs, states = decoder.finalize(refill(outputs, leaves(loop())), states, lengths)
    outputs = outputs if output_time_major else map_structure(swap_batch_and_time, outputs)
    return (outputs, states, lengths) if return_length else (outputs, states)
