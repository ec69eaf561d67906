"""Why a tape gave None for a gradient. The reasons wait here until the None is used."""

import re
from collections.abc import Sequence
from typing import Any

from teachflow.core.autodiff import depending_on, flat
from teachflow.core.errors import explainers
from teachflow.core.naming import variable_holding
from teachflow.core.pruning import needed_for
from teachflow.core.session import on_reset
from teachflow.core.tape import Tape
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable

_INSIDE = "Compute all of the target inside the `with` block, with tf functions and not NumPy's."
# For each None of the latest answer, by its source's id: a name, the reason and the fix.
latest: dict[int, tuple[str, str, str]] = {}
on_reset.append(latest.clear)


def note_none(tape: Tape, targets: Sequence[Tensor], missing: Sequence[tuple[Any, Any]]) -> None:
    """`missing` pairs each source as the user has it with the core's."""
    for given, source in missing[:20]:
        name = vars(given).get("path") or variable_holding(given) or source.name or "a tensor"
        latest[id(given)] = (name, *_reason(tape, targets, source))


def _reason(tape: Tape, targets: Sequence[Tensor], source: Any) -> tuple[str, str]:
    if source.dtype.kind != "f":
        return f"it is {source.dtype}, and only floats have gradients", "Write 3.0, not 3."
    values = tape.values_of(source)
    if not values and not isinstance(source, Variable):
        fix = "Call tape.watch on it. Update a variable with assign_sub: `w = w - ...` is a tensor."
        return "it is a tensor, and a tape follows only variables by itself", fix
    if not values and not (source.trainable and tape.watches_trainable):
        return "the tape did not watch it", "Make it trainable, or call tape.watch on it."
    if not values:
        return "it was not used inside the `with` block", _INSIDE
    path = set(needed_for(list(targets), tape.nodes))
    reached = depending_on(values, tape.nodes)
    for node in (node for node in tape.nodes if node in path):
        is_flat = node.op.gradient is flat or any(y.dtype.kind != "f" for y in node.outputs)
        if is_flat and any(x in reached for x in node.inputs):
            name = node.op.name
            return f"the path to the target goes through {name}, which has none", (
                f"Compute the loss from the values before {name}, such as the logits."
            )
    return (
        "the target was computed without it, or after the `with` block, or through NumPy",
        _INSIDE,
    )


def why_none(sources: Sequence[Any] = ()) -> tuple[str, str]:
    """A sentence and a fix, for these sources or else for those of the latest answer."""
    known = [latest[id(x)] for x in sources if id(x) in latest] if sources else [*latest.values()]
    if not known:
        names = ", ".join(vars(x).get("path") or x.name for x in sources[:3])
        return f"The tape recorded no path from {names or 'the source'} to the target.", _INSIDE
    (name, reason, fix), more = known[0], max(len(known), len(sources)) - 1
    others = f" So is that of {more} more." if more else ""
    return f"The gradient of {name} is None: {reason}.{others}", fix


def _for_python(error: BaseException) -> str:
    """`0.1 * None` and `None.numpy()` never reach teachflow."""
    if not latest or not re.search("operand type.*NoneType|^'NoneType' object", str(error)):
        return ""
    return "If this None is a gradient: {}\nFix: {}".format(*why_none())


explainers.append(_for_python)
