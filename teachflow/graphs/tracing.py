"""How does a function become a graph? It is called once, on tensors that have no values.

    >>> import numpy as np
    >>> halve = trace(lambda n: n // 2 if n % 2 == 0 else n, [Spec((), np.dtype("int64"))])
    >>> halve.run([np.int64(10)])
    [np.int64(5)]

Its ops are written down. Whatever else it does, such as printing, happens now and never again.
Read `trace.py` next.
"""

import inspect
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from teachflow.core.errors import TeachflowError
from teachflow.core.grouping import within
from teachflow.core.source import Source
from teachflow.core.tensor import Spec, Tensor
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.recompiling import rewritten
from teachflow.graphs.slots import Disagreement
from teachflow.graphs.trace import CORE, Dialect, Trace


def trace(
    function: Callable[..., Any],
    arguments: Sequence[Any] = (),
    keywords: Mapping[str, Any] | None = None,
    dialect: Dialect = CORE,
    rewrite: bool = True,
    examples: Sequence[Tensor] = (),
    named_like: Callable[..., Any] | None = None,
) -> Trace:
    """Trace a call. Each Spec in the arguments, however nested, becomes one of its parameters.

    They come in the order of `leaves([arguments, keywords])`. Other values are passed as they are.
    If the function only passes its arguments on, `named_like` is the one that names them.
    """
    traced = Trace(dialect)

    def stand_in(name: str, argument: Any) -> Any:
        def parameter(leaf: Any) -> Any:
            if not isinstance(leaf, Spec):
                return leaf
            label = name if leaf is argument else traced.new_name(name)
            traced.parameters.append(Tensor.symbolic(leaf, label, "input"))
            traced.tensors.add(traced.parameters[-1])
            return dialect.wrap(traced.parameters[-1])

        has_tensors = any(isinstance(leaf, Spec) for leaf in leaves(argument))
        return map_structure(parameter, argument) if has_tensors else argument

    with traced, within(phase="forward", operator=None):
        args = list(map(stand_in, _names(named_like or function, len(arguments)), arguments))
        kwargs = dict(keywords or {})
        kwargs |= {name: stand_in(name, kwargs[name]) for name in sorted(kwargs)}
        traced.examples = dict(zip(traced.parameters, examples))
        try:
            result = (rewritten(function, always=True) if rewrite else function)(*args, **kwargs)
        except NameError as error:
            raise _explained(error, traced) from None
        except TeachflowError as error:
            _mention_missing_source(error, traced)
            raise
        traced.result = map_structure(dialect.result, result)
        for tensor in traced.outputs:
            traced.use(tensor)
    return traced


def _names(function: Callable[..., Any], count: int) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # a built-in function
        parameters = []
    names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return [names[i] if i < len(names) else f"argument_{i}" for i in range(count)]


def _explained(error: NameError, traced: Trace) -> Exception:
    """A name that a branch or a loop could not keep was unbound. Now it is wanted: say why."""
    name = re.search(r"variable '(\w+)'", str(error))
    if not name or name[1] not in traced.lost:
        return error
    refusal = Disagreement(*traced.lost[name[1]])
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    refusal.source = Source(frame.f_code.co_filename, line)
    return refusal


def _mention_missing_source(error: TeachflowError, traced: Trace) -> None:
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    asked_for_value = any(code.co_name in ("__bool__", "__index__") for code in codes)
    for code in codes:
        if asked_for_value and code in traced.without_source:
            error.fix = (
                f"{error.fix} The source of {code.co_name} is missing or was edited after it was "
                "loaded, so its `if` and `while` cannot depend on tensors. Reload it, or restart."
            ).lstrip()
            return
