"""`jit`: a traced function that gives what the function itself would, or refuses."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from teachflow.core.errors import NoValueError, UnsupportedName, UsageError
from teachflow.core.history import is_tracked
from teachflow.core.journal import Journal, noting
from teachflow.core.literals import is_tensor
from teachflow.core.mode import call_listeners, keeps_history, value_guards
from teachflow.core.program import current_block
from teachflow.core.source import warn
from teachflow.core.tape import tapes
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.graphs.function import Call, TracedFunction
from teachflow.graphs.nests import leaves
from teachflow.graphs.reach import Reach
from teachflow.graphs.snapshots import Snapshot
from teachflow.graphs.trace import Dialect, Trace
from teachflow.graphs.tracing import trace

_CORE = Dialect(result=lambda leaf: leaf)
_TOO_OFTEN = 10  # calls in a row that are each traced
_LARGE = 1_000_000  # bytes


def jit(f: Callable[..., Any]) -> "Jitted":
    """`f`, traced once for each set of shapes, dtypes and plain arguments, and run as a Program.

    `f` is a function, a method or a Module, and may take a whole training step. It is traced again
    when a Module or another Python value that it reads has changed.

    >>> jit(lambda x: x * 2 + 1)(Tensor([1.0, 2.0]))
    Tensor([3., 5.], dtype=float32)
    """
    return Jitted(f)


def unjitted(f: Any) -> Any:
    """What was given to `jit`, or else `f` itself."""
    return f.__wrapped__ if isinstance(f, Jitted) else f


class Jitted(TracedFunction):
    title, keeps_order = "jit", True
    _traced_in_a_row = 0

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        # A Program around it, a tape, a jvp or a view takes it in.
        if current_block() or tapes.get() or call_listeners.get():
            return self.__wrapped__(*args, **kwargs)
        count, call = self._traced_in_a_row, Call(args, kwargs)
        traced = self._find(call)
        if self._traced_in_a_row == count:
            self._traced_in_a_row = 0
        has_history, is_kept = is_tracked(call.tensors), keeps_history.innermost(True)
        # A backward pass would go on past such an argument, and no_grad would stop a step's.
        if (has_history and traced.differentiates) or (traced.optimizers and not is_kept):
            return self.__wrapped__(*args, **kwargs)
        for_gradients = has_history or (is_kept and traced.has_gradient)
        if for_gradients and traced.recomputes:  # a replay would keep every value
            return self.__wrapped__(*args, **kwargs)
        return traced.call(call.tensors, for_gradients)

    def __getattr__(self, name: str) -> Any:
        raise UnsupportedName(
            f"What jit returns is a function, not a Module, so it has no {name!r}.",
            "Use the Module itself for that. The function follows every change to it.",
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):  # `jitted.head = layer` would not reach the Module
            self.__getattr__(name)
        super().__setattr__(name, value)

    def _fed(self, argument: Any) -> tuple[Any, Tensor] | None:
        if type(argument) is np.ndarray and argument.dtype.kind in "biuf":
            argument = Tensor.holding(argument.copy())
        if not isinstance(argument, Tensor):
            return None
        return (argument.shape, argument.dtype), argument

    def _snapshot(self, call: Call) -> Snapshot:
        return Snapshot(call.objects, self.__wrapped__)

    def _trace(self, call: Call, now: Snapshot) -> tuple[Trace, Snapshot | None]:
        named_like = getattr(self.__wrapped__, "forward", self.__wrapped__)
        args, kwargs = self._specs([call.args, call.kwargs])
        try:
            with noting(journal := Journal()), value_guards.pushed(_guard):
                traced = trace(self._call, args, kwargs, _CORE, False, named_like=named_like)
        except NoValueError as error:
            error.problem = "While jit traces a function, its tensors have no numbers yet."
            error.fix = (
                "Return the tensor, and read it outside. To branch or loop on it, use "
                "teachflow.cond, teachflow.while_loop or ops.where."
            )
            raise
        finally:
            after = self._snapshot(call)
            if left := _without_value(after, now):
                now.put_back()
        if left:
            raise UsageError(
                f"The function leaves a tensor in {left}, where a trace cannot put a new one.",
                "Return it instead. For state, assign to a Parameter or a Module's buffer.",
            )
        results = [x for x in leaves(traced.result) if not is_tensor(x)]
        if inside := _without_value(Reach(results), now):
            raise UsageError(
                f"The function returns a tensor as {inside}, where jit cannot put a new one.",
                "Return tensors in tuples, named tuples, lists or dicts.",
            )
        problem = _why_not_again(traced, journal, now, after)
        self._advise(problem, now, call)
        return traced, None if problem else after

    def _call(self, /, *args: Any, **kwargs: Any) -> Any:
        """The function is given copies of the lists and dicts, so a change would be lost."""
        before = leaves([args, kwargs], exact=True)
        result = self.__wrapped__(*args, **kwargs)
        if list(map(id, before)) != list(map(id, leaves([args, kwargs], exact=True))):
            raise UsageError(
                "The function changes a list or a dict that it is given, which a trace cannot do.",
                "Make a new one, and return that.",
            )
        return result

    def _advise(self, problem: str, now: Snapshot, call: Call) -> None:
        """The results are right in any case, but they may come more slowly than without jit."""
        self._traced_in_a_row += 1
        if self._traced_in_a_row == _TOO_OFTEN:
            changed = next((old.difference(now) for old in call.traces.values()), None)
            reason = problem or f"{changed or 'a shape or a plain argument'} keeps changing"
            warn(
                f"jit traces this function again at every call, which is slow, because {reason}. "
                "Pass what varies as a tensor or a NumPy array, of one shape."
            )
        for link in now.links if self._latest is None else ():
            if link.is_read and isinstance(link.value, np.ndarray) and link.value.nbytes > _LARGE:
                warn(
                    f"jit looks through all of {link.path} at every call, in case it has changed. "
                    "Pass it as an argument, or keep it in a Tensor, which never changes."
                )


def _guard(variable: Variable, action: str) -> None:
    if action == "store" and variable.value is None:
        raise UsageError(
            "The function makes a Parameter, a layer or an optimizer, and would make a new one "
            "at every call.",
            "Make it once, outside the function that is given to jit.",
        )
    if action == "store" or current_block():
        raise UsageError(
            f"The function {'sets' if action == 'store' else 'reads'} the numbers of "
            f"{variable.label!r} in Python, which a trace would do only once.",
            "Compute with the Parameter itself, and change it with assign. Call .item(), .numpy() "
            "and .to(), and use an optimizer's learning_rate and steps, outside jit.",
        )


def _without_value(reach: Reach, before: Reach) -> str | None:
    """The path of a tensor that tracing has made."""
    old = {id(link.value) for link in before.links}
    for link in reach.links:
        is_symbolic = isinstance(link.value, Tensor) and link.value.array is None
        if is_symbolic and id(link.value) not in old:
            return link.path
    return None


def _why_not_again(traced: Trace, journal: Journal, before: Snapshot, after: Snapshot) -> str:
    """A trace can serve again only if the function, called again, would do just the same."""
    if changed := before.difference(after):
        return f"it both reads and changes {changed}"
    if any(attribute == "state" for _, attribute in journal.entries):
        return "it seeds, or draws from, Python's or NumPy's random numbers"
    for link in after.links:
        if isinstance(link.value, Iterator) and not isinstance(link.value, io.IOBase):
            return f"it reads the iterator {link.path}"
    reached = {id(link.value) for link in after.links}
    hidden = [v.label for v in traced.reads if v.trainable and id(v) not in reached]
    return f"a library is between it and {hidden[0]!r}" if hidden else ""
