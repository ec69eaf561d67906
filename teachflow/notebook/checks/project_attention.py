from typing import Any

import numpy as np

from teachflow.notebook.checks._layers import (
    data_of,
    expect_array,
    expect_gradients,
    numbers,
    share_parameters,
)
from teachflow.notebook.checks._projects import beside, close, needs, try_op, written
from teachflow.notebook.exercises import Mistake, call, exercise, hinting, tr
from teachflow.notebook.projects import attention as finished
from teachflow.notebook.projects.autodiff import Tensor
from teachflow.notebook.projects.modules import Sequential

_KEEP_AXIS = "Keep the axis that you reduce: `axis=-1, keepdims=True`."
_NO_SHAPE = "A Tensor of your framework has no `.shape`. Use `.data.shape`."
_softmax = finished.Softmax().forward


def _last(reduce: Any, x: Any) -> Any:
    return reduce(x, axis=-1, keepdims=True)


def _call(function: Any, *arguments: Any) -> Any:
    with hinting(AttributeError, "'shape'", _NO_SHAPE):
        return call(function, *arguments)


@exercise
def lookup(kind: Any) -> str:
    written(kind)
    table = numbers(4, 2)
    for ids, hint in [
        ([2, 0], "Start from zeros in the table's shape, and put each row of `g` at its id."),
        ([2, 0, 2], "The id 2 is there twice, and `+=` counts it once. Use `np.add.at`."),
        ([[1, 3, 1], [0, 1, 3]], "The ids may have two axes. `np.add.at` takes them as they are."),
    ]:
        op, right = kind(np.array(ids)), finished.Lookup(np.array(ids))
        expect_array(
            call(op.forward, table.copy()),
            right.forward(table),
            tr("the ids {ids} and a table of shape (4, 2)", ids=ids),
            hint="Each id takes one whole row of the table.",
        )
        try_op(op, right, table, hint=tr("The ids are {ids}. {hint}", ids=ids, hint=tr(hint)))
    return "A row that no id takes gets a gradient of 0."


@exercise
def softmax(kind: Any) -> str:
    written(kind)
    mistakes = [
        (
            lambda g, out, _: [g * out * (1 - out)],
            "That is only each score's effect on its own probability. It changes the others too.",
        ),
        (lambda g, out, _: [out * (g - _last(np.sum, g))], "The sum is of `g * out`, not of `g`."),
        (lambda g, out, _: [g - _last(np.sum, g * out)], "Multiply the difference by `out`."),
    ]
    hint = "Each row has its own sum. Take it with `axis=-1, keepdims=True`."
    for scores in (numbers(3, 3), numbers(2, 3, 3)):
        expect_array(
            call(kind().forward, scores.copy()),
            right := _softmax(scores),
            tr("scores of shape {shape}", shape=scores.shape),
            (np.log(right), "Those are the logarithms. Take `np.exp` of them."),
            hint="The probabilities along the last axis must add up to 1.",
        )
        try_op(kind(), finished.Softmax(), scores, hint=hint, mistakes=mistakes)
    if not close(kind().forward(np.array([[1000.0, 1000], [0, -1e9]])), [[0.5, 0.5], [1, 0]]):
        raise Mistake("It must work for the scores 1000 and −1e9 too. Use `log_softmax`.")
    return "The gradients of a row add up to 0, because its probabilities always add up to 1."


@exercise
def normalize(kind: Any) -> str:
    written(kind)
    right = finished.Normalize()
    deviation = right.deviation
    mistakes = [
        (lambda g, out, x: [g / deviation(x)], "The mean and the variance depend on `x` too."),
        (
            lambda g, out, x: [(g - _last(np.mean, g)) / deviation(x)],
            "The variance depends on `x` too. Subtract the last term of the formula.",
        ),
        (
            lambda g, out, x: [right.backward(g, out, x)[0] * deviation(x)],
            "Divide by the standard deviation.",
        ),
    ]
    hint = "Follow the formula. Its `y` is `out`, and each mean is along the last axis."
    for x in (numbers(4, 4), numbers(2, 4, 4)):
        centred, variance = x - _last(np.mean, x), _last(np.var, x)
        with hinting(ValueError, "broadcast", _KEEP_AXIS):
            answer = call(kind().forward, x.copy())
        expect_array(
            answer,
            right.forward(x),
            tr("the shape {shape}", shape=x.shape),
            (centred / (variance + 1e-5), "Divide by the square root of the variance."),
            (x / deviation(x), "Subtract the mean."),
            (centred / np.sqrt(variance), "Add 1e-5 to the variance, before the square root."),
            hint="Each vector has its own mean and variance, with 1e-5 added to the variance. "
            "Take them with `axis=-1, keepdims=True`.",
        )
        try_op(kind(), right, x, hint=hint, mistakes=mistakes)
    return "Each vector is normalized alone, so no position can see another through this op."


@exercise
def heads(kind: Any, split: Any, join: Any) -> str:
    written(kind, split, join)
    for a, b, shape in [(0, 1, (2, 2)), (1, 2, (2, 3, 3, 2)), (-1, -2, (2, 3, 4))]:
        x, right = numbers(*shape), finished.SwapAxes(a, b)
        tried = tr("`SwapAxes({a}, {b})` and the shape {shape}", a=a, b=b, shape=shape)
        hint = "Exchange only those two axes."
        expect_array(call(kind(a, b).forward, x.copy()), right.forward(x), tried, hint=hint)
        try_op(kind(a, b), right, x, hint="Exchange the same two axes of `g`.")

    tensor = beside(kind, "Tensor")
    x, twin = tensor(numbers(2, 5, 12)), Tensor(numbers(2, 5, 12))
    out, wanted = _call(split, x, 3), finished.split_heads(twin, 3)
    expect_array(
        data_of(out),
        wanted.data,
        tr("`split_heads`, the shape (2, 5, 12) and 3 heads"),
        (twin.data.reshape(2, 3, 5, 4), "A reshape alone mixes the positions. Swap axes after it."),
        hint="Reshape to (batch, positions, heads, width / heads), and then swap axes 1 and 2.",
    )
    expect_gradients(out, {"x": x}, wanted, {"x": twin})

    x, twin = tensor(numbers(2, 3, 5, 4)), Tensor(numbers(2, 3, 5, 4))
    out, wanted = _call(join, x), finished.join_heads(twin)
    hint = "Undo the steps of `split_heads` in reverse order: swap first, and then reshape."
    tried = tr("`join_heads` and the shape (2, 3, 5, 4)")
    expect_array(data_of(out), wanted.data, tried, hint=hint)
    expect_gradients(out, {"x": x}, wanted, {"x": twin})
    return "The heads are now an axis like the batch, so one matrix product serves them all."


@exercise
def attention_weights(function: Any) -> str:
    written(function)
    needs(function, 2, softmax, "Softmax")
    needs(function, 4, heads, "SwapAxes", "split_heads", "join_heads")
    for shape in [(3, 4), (2, 5, 3, 2)]:
        arrays = dict(zip("qk", numbers(2, *shape)))
        tensors = {name: beside(function, "Tensor")(x) for name, x in arrays.items()}
        twins = {name: Tensor(x) for name, x in arrays.items()}
        with hinting(ValueError, "matmul", "Swap the last two axes of `k`: -1 and -2."):
            out, wanted = _call(function, *tensors.values()), finished.attention_weights(**twins)
        scale, seen = np.sqrt(shape[-1]), np.tri(3)
        scores, mask = arrays["q"] @ arrays["k"].swapaxes(-1, -2) / scale, -1e9 * (1 - seen)
        expect_array(
            data_of(out),
            wanted.data,
            tr("queries and keys of shape {shape}", shape=shape),
            (_softmax(scores), "A query sees later keys. Add the mask."),
            (_softmax(scores + mask.T), "The mask hides the earlier keys. Hide the later ones."),
            (_softmax(scores * seen), "A score of 0 still gets a weight. Add −1e9 to it."),
            (
                _softmax(scores + seen),
                "The mask must be 0 where a query may look, and −1e9 elsewhere.",
            ),
            (_softmax(scores) * seen, "The rows no longer add up to 1. Mask before the softmax."),
            (
                _softmax(scores - 1e9 * (1 - np.tri(3, k=-1))),
                "A query may look at its own position.",
            ),
            (_softmax(scores * scale + mask), "Divide the scores by the square root of the width."),
            (
                _softmax(scores / scale + mask),
                "Divide by the square root, not by the width itself.",
            ),
            (_softmax(scores.swapaxes(-1, -2) + mask), "A row is a query, and a column is a key."),
            hint="Take the scores, divide by √width, add the mask, and apply `softmax`. "
            "The positions and the width are the last two axes.",
        )
        expect_gradients(out, tensors, wanted, twins)
    return "You wrote no gradient here: each op already has its rule."


def _try_layer(layer: Any, right: Any, name: str, *mistakes: tuple[Any, str], hint: str) -> None:
    """Compare two layers of width 8. A mistake is a function of the finished layer's input."""
    share_parameters(layer, right)
    x, twin = beside(type(layer), "Tensor")(numbers(2, 3, 8)), Tensor(numbers(2, 3, 8))
    out, wanted = _call(layer, x), right(twin)
    known = [(wrong(twin).data, words) for wrong, words in mistakes]
    tried = tr("{layer} and the shape (2, 3, 8)", layer=name)
    expect_array(data_of(out), wanted.data, tried, *known, hint=hint)
    expect_gradients(out, {"x": x, **layer.parameters()}, wanted, {"x": twin, **right.parameters()})


@exercise
def self_attention(kind: Any) -> str:
    written(kind)
    needs(kind, 5, attention_weights, "attention_weights")
    right = finished.SelfAttention(8, 2)

    def joined(q: Any, k: Any, v: Any, count: int = 2) -> Any:
        q, k, v = (finished.split_heads(x, count) for x in (q, k, v))
        return finished.join_heads(finished.attention_weights(q, k) @ v)

    query, key, value, out = right.query, right.key, right.value, right.out
    _try_layer(
        kind(8, 2),
        right,
        "`SelfAttention(8, 2)`",
        (lambda x: joined(query(x), key(x), value(x)), "Apply `self.out` to the joined heads."),
        (
            lambda x: out(joined(query(x), key(x), value(x), 1)),
            "That is one head. Split q, k and v.",
        ),
        (lambda x: out(joined(key(x), query(x), value(x))), "The queries and keys are exchanged."),
        (lambda x: out(joined(query(x), key(x), x)), "The values are `self.value(x)`, not `x`."),
        hint="Split the queries, the keys and the values. Multiply the weights by the values with "
        "`@`, join the heads, and apply `self.out`.",
    )
    return "This is the only layer in which information moves between positions."


@exercise
def gpt(block: Any, kind: Any) -> str:
    written(block, kind)
    needs(kind, 1, lookup, "Lookup")
    needs(kind, 3, normalize, "Normalize")
    needs(kind, 6, self_attention, "SelfAttention")
    one = finished.Block(8, 2)
    attend = Sequential(one.norm1, one.attention)
    mlp = Sequential(one.norm2, one.mlp)
    _try_layer(
        block(8, 2),
        one,
        "`Block(8, 2)`",
        (lambda x: mlp(attend(x)), "Add the result of each step to its input."),
        (lambda x: x + attend(x) + mlp(x), "The second step starts from the result of the first."),
        (
            lambda x: (y := x + attend(x)) + one.mlp(one.norm1(y)),
            "The second step has its own layer norm, `norm2`.",
        ),
        hint="In each step, normalize `x`, apply the layer, and add the `x` from before the norm.",
    )

    model, right = kind(7, 5, 8, 2, 2), finished.GPT(7, 5, 8, 2, 2)
    share_parameters(model, right)
    ids = np.array([[4, 0, 4], [1, 3, 2]])
    with hinting(ValueError, "broadcast", "Count the positions in `ids`, which is `ids.shape[1]`."):
        out, wanted = call(model, ids), right(ids)
    tokens, blocks = right.tokens(ids), Sequential(*right.blocks)
    x, head = tokens + right.positions(np.arange(3)), Sequential(right.norm, right.out)
    expect_array(
        data_of(out),
        wanted.data,
        tr("`GPT` with 7 tokens, 2 blocks and ids of shape (2, 3)"),
        (head(blocks(tokens)).data, "Add the embeddings of the positions."),
        (
            head(blocks(tokens + right.positions(ids))).data,
            "The positions are 0, 1, 2, not the ids.",
        ),
        (head(right.blocks[0](x)).data, "Apply every block, each to the result of the one before."),
        (right.out(blocks(x)).data, "Apply `self.norm` after the last block."),
        (_softmax(wanted.data), "Return the logits. The loss applies the softmax."),
        hint="Add the two embeddings. Then apply each block, `self.norm` and `self.out`.",
    )
    expect_gradients(out, model.parameters(), wanted, right.parameters())
    return "With more width and more blocks, this is nearly the design of GPT-2."


@exercise
def generate(function: Any) -> str:
    written(function)
    tensor, read = beside(function, "Tensor"), []

    def counting(ids: Any) -> Any:
        """At each position, it is sure that the next id is one higher."""
        if not isinstance(ids, np.ndarray) or ids.ndim != 2 or len(ids) != 1:
            raise Mistake("The model takes a batch of one: an array of shape (1, positions).")
        read.append(ids[0].tolist())
        return tensor(1000 * np.eye(20)[ids + 1])

    with hinting(ValueError, "NaN", "`np.exp` overflows for a large logit. Use `log_softmax`."):
        text = call(function, counting, start := [5, 6], 4, 3, 1.0)
    tried = tr("From [5, 6], with a context of 3, the model was given {read}.", read=read)
    hints = [
        (start != [5, 6], "The caller's list is changed. Copy it first."),
        (
            len(text) != 6,
            tr("Return the 2 given ids and `count` = 4 more, not {count} ids.", count=len(text)),
        ),
        (
            max(map(len, read), default=0) > 3,
            tr("{tried} Give it at most `context` ids.", tried=tried),
        ),
        (
            read[:2] != [[5, 6], [5, 6, 7]],
            tr("{tried} Add an id by the last position's logits.", tried=tried),
        ),
        (
            list(text) != [5, 6, 7, 8, 9, 10],
            tr("{tried} Give it the last `context` ids.", tried=tried),
        ),
    ]
    for is_wrong, hint in hints:
        if is_wrong:
            raise Mistake(hint)

    def biased(ids: Any) -> Any:
        return tensor(np.log([1, 2]) * np.ones((*ids.shape, 1)))

    # The ids are drawn 1 : 4 at this temperature. Each margin is over 6 standard deviations.
    ones = np.mean(function(biased, [0], 2000, 3, 0.5))
    if abs(ones - 0.8) > 0.06:
        if ones > 0.99:
            raise Mistake("You always take the likeliest id. Draw one with `np.random.choice`.")
        raise Mistake(
            tr(
                "An id whose probability should be 0.8 is drawn {share:.0%} of the time. Divide "
                "the logits by the temperature before the softmax.",
                share=ones,
            )
        )
    return "The model never needs more than `context` positions, however long the text becomes."
