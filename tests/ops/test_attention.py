"""What the table of cases cannot say about attention."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.core.watch import Observer
from teachflow.ops.attending import attention_weights, plain_attention
from tests.support.refusals import refused

Q, K, V = map(flow.Tensor, np.random.default_rng(0).normal(size=(3, 2, 4, 9, 8)).astype("float32"))
EARLIER = np.tri(9, dtype=bool)


def with_gradients(attention, *inputs):
    gradients = flow.grad(lambda *qkv: ops.sin(attention(*qkv)).sum(), [0, 1, 2])(*inputs)
    return [x.numpy() for x in (attention(*inputs), *gradients)]


def causal(q, k, v):
    return ops.attention(q, k, v, causal=True)


def test_the_kernel_agrees_with_the_five_plain_lines():
    plain = with_gradients(lambda q, k, v: plain_attention(q, k, v, EARLIER), Q, K, V)
    assert_allclose(with_gradients(causal, Q, K, V), plain, atol=1e-5)


@pytest.mark.parametrize(("dtype", "size"), [("float16", 300), ("float32", 1e15)])
def test_huge_scores_pick_the_best_key(dtype, size):
    q, k, v = (x.astype(dtype) for x in (Q * size, K * size, V))
    out, *gradients = with_gradients(causal, q, k, v)
    best = np.where(EARLIER, (Q @ K.swapaxes(-1, -2)).numpy(), -np.inf).argmax(-1)
    assert_array_equal(out, np.take_along_axis(v.numpy(), best[..., None], -2), strict=True)
    assert np.isfinite(gradients).all()


def test_a_query_that_may_look_nowhere_gives_zeros_and_no_alarm():
    with flow.check_numerics():
        results = with_gradients(lambda *qkv: ops.attention(*qkv, ~EARLIER), Q, K, V)
    assert not results[0][:, :, -1].any() and not results[1][:, :, -1].any()
    assert_array_equal(ops.attention(Q, K[:, :, :0], V[:, :, :0]).numpy(), np.zeros(Q.shape))


def test_a_nan_spreads_only_to_the_queries_that_may_look_at_it():
    k = K.numpy()
    k[:, :, 5] = np.nan
    out = causal(Q, k, V).numpy()
    assert np.isfinite(out[:, :, :5]).all() and np.isnan(out[:, :, 5:]).all()


def test_a_watcher_gets_the_weights_and_changes_no_bit():
    class Watcher(Observer):
        def ran(self, node, inputs, outputs):
            if node.op is attention_weights:
                self.weights = outputs[0]

    with Watcher() as watcher:
        watched = with_gradients(causal, Q, K, V)
    assert_array_equal(watched, with_gradients(causal, Q, K, V))
    assert_array_equal(watcher.weights @ V.numpy(), watched[0])


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_onnx_takes_sequences_of_any_length(dtype, tmp_path):
    pytest.importorskip("onnxruntime")
    from tests.files.onnx.running import run

    with flow.Program() as program:
        x, mask = flow.input("x", [None, None, 8], dtype), flow.input("mask", [None], bool)
        out = ops.attention(x, x, x, mask, causal=True)
    flow.export_onnx(program, tmp_path / "a.onnx", [out])
    feed = {"x": Q[0].astype(dtype).numpy(), "mask": np.arange(9) % 2 == 1}
    ours = flow.Executor().run(program, feed, [out])
    assert_allclose(run(tmp_path / "a.onnx", feed), ours, atol=5e-3 if "16" in dtype else 1e-5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((Q, K[..., :4], V), "the same width"),
        ((Q[0, 0, 0], K, V), "[..., time, width]"),
        ((Q, K, V[:, :, :5]), "Each key needs one value"),
        ((Q, K, V, np.tri(9, dtype="float32")), "mask == 1"),
        ((Q, K, V, EARLIER[:4]), "9 queries and 9 keys"),
        ((Q, K, V, None, EARLIER), "True or False"),
        ((Q.astype("int64"), K, V), "floats"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(arguments, cause):
    with refused(cause):
        ops.attention(*arguments)
