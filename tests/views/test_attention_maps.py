"""Finding attention however it is written, and saying only what is true of it."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import TeachflowError, Tensor, nn, ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.models import GPT
from teachflow.text import Vocabulary
from teachflow.views.attention_maps.finding import Finder
from teachflow_widgets.attention.labels import labelled
from teachflow_widgets.attention.model import TEMPERATURES
from teachflow_widgets.attention.packing import CHANGED, KEPT, MASKED, fates
from tests.support.pretrained import name_or_skip

RANDOM = np.random.default_rng(0)
Q, K, V = (RANDOM.normal(size=(2, 3, n, d)).astype("float32") for n, d in [(4, 9), (5, 9), (5, 6)])
ALLOWED = np.tri(4, 5, dtype=bool)
PENALTY = np.where(ALLOWED, 0, -1e9).astype("float32")


def softmax(scores):
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


WEIGHTS = softmax(Q @ K.swapaxes(2, 3) / 3 + PENALTY)


def found(f, *arrays, wrap=Tensor):
    with Finder(arrays) as finder:
        f(*map(wrap, arrays))
    return finder.found


def scores(q, k):
    return q @ k.swapaxes(-1, -2) / 3 + PENALTY


def weights(q, k):
    return ops.softmax(scores(q, k))


def own_softmax(q, k, v):
    powers = ops.exp(scores(q, k) - scores(q, k).max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True) @ v


def time_first(q, k, v):
    q, k, v = (x.swapaxes(1, 2) for x in (q, k, v))
    products = ops.einsum("bkhd,bqhd->bhqk", k, q * (1 / 3))
    return ops.einsum("bkhd,bhqk->bqhd", v, ops.softmax(ops.where(ALLOWED, products, -np.inf)))


def broadcasting(q, k, v):
    products = (q[:, :, :, None] * k[:, :, None]).sum(-1)
    return (ops.softmax(products / 3 + PENALTY)[..., None] * v[:, :, None]).sum(-2)


def zeros_and_ones(q, k, v):
    keep = ALLOWED.astype("float32")
    return ops.softmax(q @ k.swapaxes(2, 3) / 3 * keep - 1e10 * (1 - keep)) @ v


WAYS = {
    "op": lambda q, k, v: ops.attention(q, k, v, causal=True),
    "op with a mask": lambda q, k, v: ops.attention(q, k, v, ALLOWED),
    "plain": lambda q, k, v: weights(q, k) @ v,
    "dropout": lambda q, k, v: ops.dropout(weights(q, k)) @ v,
    "cast": lambda q, k, v: weights(q, k).astype("float64") @ v.astype("float64"),
    "merged heads": lambda q, k, v: weights(q, k).reshape(6, 4, 5) @ v.reshape(6, 5, 6),
    "merged from the start": lambda q, k, v: (
        weights(q.reshape(6, 4, 9), k.reshape(6, 5, 9)) @ v.reshape(6, 5, 6)
    ),
    "flat softmax": lambda q, k, v: (
        ops.softmax(scores(q, k).reshape(-1, 5)).reshape(2, 3, 4, 5) @ v
    ),
    "columns": lambda q, k, v: v.swapaxes(2, 3) @ ops.softmax(scores(q, k).swapaxes(2, 3), axis=2),
    "logarithms": lambda q, k, v: ops.exp(ops.log_softmax(scores(q, k))) @ v,
    "used twice": lambda q, k, v: [(w := weights(q, k)) @ v, w @ k],
    "own softmax": own_softmax,
    "einsum": time_first,
    "broadcasting": broadcasting,
    "zeros and ones": zeros_and_ones,
}


def assert_is_the_example(layers):
    [layer] = layers
    np.testing.assert_allclose(layer.weights, WEIGHTS, atol=1e-6, strict=True)
    np.testing.assert_allclose(layer.match.queries, Q)
    np.testing.assert_allclose(layer.match.keys, K)
    assert layer.match.scale == pytest.approx(1 / 3)
    assert (fates(layer, 2) == np.where(ALLOWED, KEPT, MASKED)).all()


@pytest.mark.parametrize("compile", [lambda f: f, flow.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("way", WAYS)
def test_it_is_found_however_it_is_written(way, compile):
    f = compile(WAYS[way])
    for _ in range(2):
        assert_is_the_example(layers := found(f, Q, K, V))
        assert layers[0].altered == (way == "dropout")


@pytest.mark.parametrize("compile", [lambda f: f, tf.function], ids=["eager", "traced"])
def test_in_tensorflow(compile):
    def f(q, k, v):
        return tf.matmul(tf.nn.softmax(tf.matmul(q, k, transpose_b=True) / 3.0 + PENALTY), v)

    assert_is_the_example(found(compile(f), Q, K, V, wrap=tf.constant))


def test_in_a_keras_layer():
    layer = tf.keras.layers.MultiHeadAttention(3, 4)
    maps = flow.attention_maps(lambda: layer(Q[0], K[0], return_attention_scores=True))
    np.testing.assert_array_equal(maps.weights, [maps.result[1].numpy()])
    assert maps.drawing.data["layers"][0]["scale"] == 0.5


def test_in_mindspore():
    def f(q, k, v):
        products = ms.ops.matmul(q, k.transpose(0, 1, 3, 2))
        return ms.ops.matmul(ms.ops.softmax(products / 3 + ms.Tensor(PENALTY)), v)

    assert_is_the_example(found(f, Q, K, V, wrap=ms.Tensor))


def test_in_a_fluid_program():
    feed = {"q": Q, "k": K, "v": V, "mask": PENALTY}
    q, k, v, mask = (fluid.data(name, array.shape) for name, array in feed.items())
    products = fluid.layers.matmul(q, k, transpose_y=True, alpha=1 / 3)
    out = fluid.layers.matmul(fluid.layers.softmax(products + mask), v)
    run = fluid.Executor(fluid.CPUPlace()).run
    assert_is_the_example(found(lambda: run(feed=feed, fetch_list=[out])))


def test_on_flat_sequences():
    def f(x):
        share = ops.sequence_softmax(x[:, :1], [2, 3])
        return ops.sequence_pool(x * share, [2, 3], "sum")

    x = K[0, 0]
    [layer] = found(f, x)
    expected = [[*softmax(x[:2, 0]), 0], softmax(x[2:, 0])]
    np.testing.assert_allclose(layer.weights, np.reshape(expected, (2, 1, 1, 3)), atol=1e-6)


def test_a_layer_gives_the_weights_that_it_returns():
    layer, x, memory = nn.MultiheadAttention(9, 3, batch_first=True), Q[0], K[0]
    maps = flow.attention_maps(lambda: layer(x, memory, memory, average_attn_weights=False))
    np.testing.assert_array_equal(maps.weights, [maps.result[1].numpy()])


@pytest.mark.parametrize(
    ("arrays", "shape"),
    [
        ((Q[0, 0], K[0, 0]), (1, 1, 4, 5)),
        ((Q[0], K[0]), (3, 1, 4, 5)),
        ((Q[0, 0, 0], K[0, 0]), (1, 1, 1, 5)),
    ],
)
def test_missing_axes_have_size_one(arrays, shape):
    [layer] = found(lambda q, k: ops.softmax(q @ k.swapaxes(-1, -2)) @ k, *arrays)
    assert layer.weights.shape == shape
    assert layer.match.scale == 1


def test_the_leading_axis_of_one_sentence_is_its_heads():
    def f(x):
        heads = x.reshape(5, 3, 3).swapaxes(0, 1)
        return ops.attention(heads, heads, heads)

    assert flow.attention_maps(f, Tensor(K[0, 0])).weights[0].shape == (1, 3, 5, 5)


@pytest.mark.parametrize(
    "use",
    [
        lambda p: p,
        lambda p: (p * np.eye(9, dtype="float32")[:5]).sum(-1),
        lambda p: (p * ops.log(p)).sum(-1),
        lambda p: p / (p * np.float32(np.arange(9) < 4)).sum(-1, keepdims=True),
        lambda p: ops.log(p) @ K[0, 0].T,
        lambda p: (p * K[0, 1]) @ K[0, 0].T,
        lambda p: nn.Linear(9, 2)(p),
        lambda p: K[0, 0].T @ p,
        lambda p: flow.gradients((p * p).sum(), [p]),
    ],
)
def test_a_classifiers_softmax_is_none(use):
    layer = nn.Linear(9, 9)
    maps = flow.attention_maps(lambda x: use(ops.softmax(layer(x))), K[0, 0])
    assert maps.weights == []
    assert repr(maps).startswith("No attention ran")


def test_a_training_step_counts_once_and_is_what_it_would_have_been():
    def trained(watch):
        flow.seed(0)
        net = nn.TransformerEncoderLayer(9, 3, 4, batch_first=True)
        watched = watch(lambda: flow.optimizers.SGD(0.1).minimize(net(K[0])[..., 0].sum()))
        return watched, [*(p.numpy() for p in net.parameters()), ops.normal([2]).numpy()]

    (maps, watched), (_, plain) = trained(flow.attention_maps), trained(lambda step: step())
    assert len(maps.weights) == 1
    assert all(map(np.array_equal, watched, plain))


@pytest.mark.parametrize(
    "score",
    [
        lambda q, k: ops.tanh(q @ k.swapaxes(2, 3)),
        lambda q, k: -((q[:, :, :, None] - k[:, :, None]) ** 2).sum(-1),
        lambda q, k: ops.tanh(q[:, :, :, None] + k[:, :, None]) @ Q[0, 0, 0],
        lambda q, k: q @ k.swapaxes(2, 3) * np.float32([1, 2, 3])[:, None, None],
        lambda q, k: (ops.tanh(k) @ flow.Parameter(Q[0, 0, :1].T)).swapaxes(2, 3),
    ],
)
def test_another_kind_of_score_is_given_as_it_is(score):
    [layer] = found(lambda q, k, v: ops.softmax(score(q, k)) @ v, Q, K, V)
    assert layer.match is None
    np.testing.assert_array_equal(layer.scores, score(Tensor(Q), Tensor(K)).numpy())


@pytest.mark.parametrize(
    "change", [lambda s: s - np.float32(~ALLOWED), lambda s: s * np.float32(ALLOWED)]
)
def test_a_bias_or_a_mask_of_zeros_is_not_called_masking(change):
    [layer] = found(lambda q, k, v: ops.softmax(change(q @ k.swapaxes(2, 3))) @ v, Q, K, V)
    assert (fates(layer, 2) == np.where(ALLOWED, KEPT, CHANGED)).all()


def test_a_softmax_along_the_wrong_axis_has_no_arithmetic():
    [layer] = found(lambda q, k, v: ops.softmax(q @ k.swapaxes(2, 3), axis=2) @ v, Q, K, V)
    np.testing.assert_allclose(layer.weights.sum(2), 1, rtol=1e-5)
    assert layer.scores is None


def labels(words, *arrays):
    maps = flow.attention_maps(ops.attention, *arrays, words=words)
    return [("".join(b["queries"]), "".join(b["keys"])) for b in maps.drawing.data["boards"]]


def test_words_label_the_axis_and_the_sample_that_they_fit():
    assert labels((list("abcd"), list("vwxyz")), Q[:1], K[:1], V[:1]) == [("abcd", "vwxyz")]
    assert labels((list("abcde"), list("vwxyz")), K[:1], K[:1], V[:1]) == [("abcde", "vwxyz")]
    assert labels(list("abcd"), Q, K, V) == [("abcd", "01234"), ("0123", "01234")]
    assert labels([list("abcd"), list("xy")], Q, Q, Q) == [("abcd", "abcd"), ("xy∅∅", "xy∅∅")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a b c d", r"sentence.split\(\)"),
        ([], "a word for each position"),
        (["a"], "1 words, but the attention is over 4 or 5"),
        (Vocabulary({"a": 1}), "labels ids"),
    ],
)
def test_words_that_do_not_fit_are_refused(words, message):
    with pytest.raises(TeachflowError, match=message):
        labels(words, Q, K, V)


def test_a_vocabulary_is_refused_for_ids_that_have_time_first():
    model = nn.Sequential(nn.Embedding(3, 4), nn.TransformerEncoderLayer(4, 2, 3))
    with pytest.raises(TeachflowError, match=r"first input to be \[batch, time\]"):
        flow.attention_maps(model, np.full((3, 2), 2), words=Vocabulary({"a": 1}))


def test_a_tensor_of_ids_can_be_the_words():
    assert labels(Tensor([7, 8, 9, 6]), Q[:1], Q[:1], Q[:1]) == [("7896", "7896")]


def test_a_function_may_take_and_return_lists_of_several_lengths():
    model = GPT(5, 8, 8, 2, 1)
    maps = flow.attention_maps(
        lambda texts: [x + model.generate(x, 1) for x in texts], [[1, 2], [3]]
    )
    assert [x.shape for x in maps.weights] == [(1, 2, 2, 2), (1, 2, 1, 1)]


@pytest.mark.parametrize("size", [10, 300])
def test_float16_has_its_arithmetic_however_large_the_scores(size):
    [layer] = found(ops.attention, *(x.astype("float16") for x in (Q * size, K * size, V)))
    assert (fates(layer, 2) == KEPT).all() and layer.match.scale == pytest.approx(1 / 3)


def test_keywords_go_to_the_function():
    [causal] = flow.attention_maps(ops.attention, Q, K, V, causal=True).weights
    np.testing.assert_allclose(causal, WEIGHTS, atol=1e-6)


def test_a_result_or_an_open_program_is_refused():
    with pytest.raises(TeachflowError, match=r"not attention_maps\(model\(x\)\)"):
        flow.attention_maps(ops.attention(Q, K, V))
    with flow.Program(), pytest.raises(TeachflowError, match="Call it outside"):
        flow.attention_maps(ops.attention, Q, K, V)


def test_every_token_can_be_read():
    tokens = [" a", "\n", "\0", "\u202e", b" \xe7", b"\x99", b"\xbd!", b"\xff", "", "x" * 99]
    assert labelled(tokens)[:9] == ["␣a", "↵", "<00>", "<202E>", "␣白¹", "白²", "白³!", "<FF>", "∅"]
    assert len(labelled(tokens)[9]) == 15


@pytest.mark.parametrize(("causal", "width", "count"), [(True, 4, 3), (False, 4, 0), (True, 5, 0)])
def test_next_words_need_a_score_for_each_word_and_no_sight_of_them(causal, width, count):
    def model(ids):
        x = Tensor(K[0, 0, :, :width])[ids]
        return ops.attention(x, x, x, causal=causal)

    maps = flow.attention_maps(model, [[2, 3, 1]], words=Vocabulary({"a": 1, "b": 1}))
    assert maps.drawing.data["boards"][0]["queries"] == ("a", "b", "<e>")
    assert sum(map(len, maps.drawing.data["guesses"])) == count


def test_a_gpt_gives_its_own_chances_at_every_temperature():
    model, ids = GPT(30, 8, 8, 2, 2), [[5, 7, 2]]
    model.tokens.weight.assign(RANDOM.normal(size=(30, 8)).astype("float32"))
    vocabulary = Vocabulary({f"w{n}": 1 for n in range(28)})
    maps = flow.attention_maps(flow.jit(model), np.array(ids), words=vocabulary)
    [[*_, guess]], logits = maps.drawing.data["guesses"], model(ids).numpy()[0, -1]
    assert [x.shape for x in maps.weights] == [(1, 2, 3, 3)] * 2
    assert guess["words"] == vocabulary.decode(np.argsort(-logits)[:6])
    for temperature, total in zip(TEMPERATURES, guess["totals"], strict=True):
        chances = np.exp(np.array(guess["logits"]) / temperature) / total
        np.testing.assert_allclose(chances, -np.sort(-softmax(logits / temperature))[:6], atol=1e-3)


def test_a_gpt_with_no_vocabulary_guesses_ids():
    maps = flow.attention_maps(GPT(3, 8, 8, 2, 1), [[2, 0]], words=["my", "dear"])
    assert sorted(maps.drawing.data["guesses"][0][0]["words"]) == ["#1", "dear", "my"]


@pytest.mark.pretrained
def test_distilgpt2_fits_its_budget_and_shows_chinese():
    model = GPT.from_pretrained(name_or_skip("distilbert/distilgpt2"))
    ids = model.tokenizer.encode("A poem: 白日依山尽，黄河入海流。" * 2)[:32]
    maps = flow.attention_maps(model, [ids])
    assert [x.shape for x in maps.weights] == [(1, 12, 32, 32)] * 6
    assert maps.drawing.data["boards"][0]["keys"][:5] == ("A", "␣poem", ":", "␣白¹", "白²")
    assert "queries" in maps.drawing.data["layers"][0]
    assert sum(map(len, maps.drawing.output().values())) < 2_000_000
    # These are the words that a student is most likely to pass, with � for a broken byte.
    decoded = [model.tokenizer.decode([number]) for number in ids]
    assert flow.attention_maps(model, [ids], words=decoded).drawing == maps.drawing


def test_a_long_input_is_drawn_in_part_and_kept_whole():
    x = RANDOM.normal(size=(20, 1, 200, 2)).astype("float32")
    maps = flow.attention_maps(ops.attention, x, x, x)
    page = maps.drawing.page()
    assert maps.weights[0].shape == (20, 1, 200, 200)
    assert "first 64 of 200 words" in page
    assert "first 8 of 20 samples" in page
    assert len(page) < 600_000
