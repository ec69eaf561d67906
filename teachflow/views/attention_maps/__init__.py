"""`attention_maps`, which calls a function and draws every attention in it.

>>> from teachflow import Tensor, ops
>>> x = Tensor([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
>>> maps = attention_maps(lambda x: ops.softmax(x @ x.T) @ x, x, words=["red", "round", "apple"])
>>> maps.weights[0].shape
(1, 1, 3, 3)

`finding.py` finds the weights, `scoring.py` their arithmetic, and `words.py` their labels.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.literals import is_tensor
from teachflow.core.program import current_block
from teachflow.graphs.jit import unjitted
from teachflow.graphs.nests import leaves
from teachflow.views.attention_maps.finding import Finder
from teachflow.views.attention_maps.words import Wording
from teachflow.views.show import View
from teachflow_kernels.arrays import Array
from teachflow_widgets.attention.draw import draw_attention
from teachflow_widgets.attention.model import Attention
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.translation import tr


class AttentionMaps(View):
    """`weights` has a [batch, heads, queries, keys] array for each attention, in the order in which
    they ran. `result` is what the function returned."""

    def __init__(self, drawing: Drawing, layers: Sequence[Attention], result: Any) -> None:
        super().__init__(drawing)
        self.weights, self.result = [layer.weights for layer in layers], result


def attention_maps(
    f: Callable[..., Any], /, *inputs: Any, words: Any = None, **keywords: Any
) -> AttentionMaps:
    """Call `f(*inputs, **keywords)`, and draw each softmax whose result it multiplies into values.

    `words` labels the positions. It is a list, a list for each sample, or for cross-attention a
    tuple `(query_words, key_words)`. A vocabulary or tokenizer labels the ids in the first input,
    and adds the likeliest next words. A model's own `tokenizer` is used unasked.
    """
    if not callable(f):
        raise WrongTypeError(
            f"attention_maps calls a model or a function, but got a {type(f).__name__}.",
            "Write attention_maps(model, x), not attention_maps(model(x)).",
        )
    if current_block():
        raise UsageError(
            "Inside a Program, ops compute nothing, so attention_maps has no weights to draw.",
            "Call it outside, on a function that runs the Program.",
        )
    arrays = _arrays(inputs)
    wording = Wording(words, unjitted(f), arrays)
    with Finder(arrays) as finder:
        result = f(*inputs, **keywords)
    if not (layers := finder.found):
        problem = tr("No attention ran: no result of a softmax was multiplied into values.")
        return AttentionMaps(Drawing.of_words(problem), layers, result)
    guesses = wording.guesses(layers, _arrays(result))
    return AttentionMaps(draw_attention(layers, wording.labels(layers), guesses), layers, result)


def _arrays(nest: Any) -> list[Array]:
    """Those with an axis, in order. A list of plain numbers counts as one."""
    found = []
    for part in nest if isinstance(nest, tuple) else [nest]:
        items = leaves(part)
        if isinstance(part, list) and all(isinstance(x, int | float | np.number) for x in items):
            with suppress(ValueError):  # rows of several lengths are for `f` to take or refuse
                items = [np.array(part)]
        found += [x.numpy() if hasattr(x, "numpy") else x for x in items if _is_array(x)]
    return [np.asarray(x) for x in found if len(x.shape)]


def _is_array(x: Any) -> bool:
    return is_tensor(x) or isinstance(x, np.ndarray)
