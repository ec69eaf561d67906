"""StaticRNN and DynamicRNN, whose step is the layers inside a `with`. Each is a While."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.core.program import Block, current_block
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers import arrays
from teachflow.dialects.paddle.fluid.layers.arithmetic import increment, less_than
from teachflow.dialects.paddle.fluid.layers.blocks import While, assign_at_once
from teachflow.dialects.paddle.fluid.layers.inputs import (
    assign,
    create_tensor,
    fill_constant_batch_size_like,
    zeros,
)
from teachflow.dialects.paddle.fluid.layers.shaping import cast, reshape, shape
from teachflow.dialects.surface import note_quirk, refuse_unless_default

__all__ = ["DynamicRNN", "StaticRNN"]


class Loop:
    """Counts positions, carries memories from each step to the next, and collects outputs."""

    def __init__(self, name: str | None = None) -> None:
        self._around: Block | None = None  # while the step is being written
        self._length: Variable | None = None
        self._memories: dict[str, Variable] = {}  # under the name that each has in the step
        self._updates: dict[str, Variable] = {}
        self._arrays: list[Variable] = []
        self._results: list[Variable] = []

    @contextmanager
    def block(self) -> Iterator[None]:
        if self._around or self._results:
            raise UsageError("An RNN has one block.", "Make another RNN.")
        self.position, self.going = zeros([1], "int64"), create_tensor("bool")
        with _program.building():
            self._around = current_block()
            with While(self.going).block():
                yield
                carried = [self._memories[name] for name in self._updates]
                assign_at_once(list(self._updates.values()), carried)
                increment(self.position)
                self._decide()
        self._around, self._results = None, [self._joined(array) for array in self._arrays]

    def outside(self) -> Block:
        """Layers inside `with self.outside():` run once, before the loop."""
        if self._around is None:
            raise UsageError("This call belongs inside the RNN's `with` block.")
        return self._around

    def _decide(self) -> None:
        if self._length is None:
            raise UsageError("The RNN has no sequence to go through.", "Call its step_input.")
        less_than(self.position, self._length, cond=self.going)

    def _joined(self, array: Variable) -> Variable:
        return arrays.stacked(array)

    def _in_step(self, memory: Variable) -> Variable:
        return memory

    def carry(self, init: Variable) -> Variable:
        with self.outside():
            memory = assign(checked_variables("memory", init)[0])
        memory._lod = None
        self._memories[(seen := self._in_step(memory)).name] = memory
        return seen

    def update_memory(self, ex_mem: Variable, new_mem: Variable) -> None:
        if checked_variables("update_memory", [ex_mem, new_mem])[0].name not in self._memories:
            raise UsageError("update_memory takes what memory() returned, then its next value.")
        self._updates[ex_mem.name] = new_mem

    def output(self, *outputs: Variable) -> None:
        for x in checked_variables("output", outputs):
            with self.outside():
                self._arrays.append(arrays.create_array(x.dtype))
            arrays.array_write(x, self.position, self._arrays[-1])

    def __call__(self) -> Any:
        if not self._results:
            raise UsageError(
                "The RNN has no result yet.", "Call output() in its block, and end it."
            )
        return self._results if self._results[1:] else self._results[0]


class StaticRNN(Loop):
    """Goes along the first axis of its inputs, which are [steps, batch, ...]."""

    step, step_output = Loop.block, Loop.output

    def __init__(self, name: str | None = None) -> None:
        super().__init__()
        self._inputs: dict[str, Variable] = {}

    def step_input(self, x: Variable) -> Variable:
        with self.outside():
            if self._length is None:
                self._length, self._steps = cast(shape(x)[0], "int64"), x.shape[0]
                self._decide()
        if -1 not in (x.shape[0], self._steps) and x.shape[0] != self._steps:
            raise UsageError(f"The inputs have {self._steps} and {x.shape[0]} steps.")
        self._inputs[(row := x[self.position]).name] = x
        return row

    def memory(
        self, init: Variable | None = None, shape: Any = None, batch_ref: Any = None,
        init_value: float = 0.0, init_batch_dim_idx: int = 0, ref_batch_dim_idx: int = 1,
    ) -> Variable:  # fmt: skip
        """A state. The axes of a `batch_ref` from step_input count as those of the whole input."""
        if init is not None:
            return self.carry(init)
        if shape is None or batch_ref is None:
            raise UsageError("A memory needs init, or else shape and batch_ref.")
        whole, axes = (
            self._inputs.get(batch_ref.name, batch_ref),
            (ref_batch_dim_idx, init_batch_dim_idx),
        )
        with self.outside():
            start = fill_constant_batch_size_like(whole, shape, whole.dtype, init_value, *axes)
        return self.carry(start)

    def _joined(self, array: Variable) -> Variable:
        out = arrays.stacked(array)
        return out if self._steps < 0 else reshape(out, [self._steps] + [0] * len(array.shape))


class DynamicRNN(Loop):
    """Goes through sequences. A step has a row for each that is still running, longest first."""

    _table: Variable | None = None

    def step_input(self, x: Variable, level: int = 0) -> Variable:
        refuse_unless_default("step_input", level=(level, 0))
        with self.outside():
            if self._table is None:
                self._table, self._first = Builder("lod_rank_table").op(X=x), x
                self._length = Builder("max_sequence_len").op(RankTable=self._table)
                self._decide()
            array = arrays.lod_tensor_to_array(x, self._table)
        return arrays.array_read(array, self.position)

    def static_input(self, x: Variable) -> Variable:
        """The row or the sequence that x has for each sample that is still running."""
        return self._in_step(self._reordered(x))

    def memory(
        self, init: Variable | None = None, shape: Sequence[int] | None = None, value: float = 0.0,
        need_reorder: bool = False, dtype: Any = "float32",
    ) -> Variable:  # fmt: skip
        """A state. `need_reorder` says that `init` has its rows in the order of the batch."""
        if init is not None:
            if not need_reorder and (init.is_data or not init.stop_gradient):
                note_quirk(
                    "Without need_reorder=True, Fluid's DynamicRNN gives the first row of init to "
                    "the longest sequence, and not to the first one."
                )
            return self.carry(self._reordered(init) if need_reorder else init)
        if shape is None:
            raise UsageError("A memory needs init or shape.")
        self._ranks()
        with self.outside():
            start = fill_constant_batch_size_like(self._first, [-1, *shape], dtype, value)
        return self.carry(start)

    def _ranks(self) -> Variable:
        if self._table is None:
            raise UsageError("Call step_input first: it tells the RNN how long the sequences are.")
        return self._table

    def _reordered(self, x: Variable) -> Variable:
        with self.outside():
            return Builder("reorder_lod_tensor_by_rank").op(X=x, RankTable=self._ranks())

    def _in_step(self, memory: Variable) -> Variable:
        return Builder("shrink_rnn_memory").op(X=memory, I=self.position, RankTable=self._ranks())

    def _joined(self, array: Variable) -> Variable:
        return arrays.array_to_lod_tensor(array, self._ranks())
