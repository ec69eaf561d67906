"""The attention layers in Programs, files and `jit`. Their numbers are conformance cases."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn
from teachflow.core.place import using
from tests.conformance.attention.settings import LAYERS, X
from tests.nn.test_layers import assert_same
from tests.support.refusals import refused

every = pytest.mark.parametrize("name", LAYERS)


def present(results):
    return [y for y in (results if isinstance(results, tuple) else [results]) if y is not None]


def called(model, arguments):
    return [y.numpy() for y in present(model(*arguments))]


def built(model, arguments):
    """Every size of an input is left open, except a width."""
    feed = {f"x{n}": x for n, x in enumerate(arguments) if isinstance(x, np.ndarray)}
    sequences = 3 if isinstance(model, nn.MultiheadAttention) else 1
    with flow.Program() as program:
        inputs = [
            flow.input(
                f"x{n}", [None] * (x.ndim - 1) + [x.shape[-1] if n < sequences else None], x.dtype
            )
            if f"x{n}" in feed
            else x
            for n, x in enumerate(arguments)
        ]
        return program, feed, present(model(*inputs))


@every
def test_jit_a_program_and_its_file_give_the_eager_numbers(name, place, tmp_path):
    make, *arguments = LAYERS[name]
    model = make()
    program, feed, outputs = built(model, arguments)
    flow.save(program, tmp_path / "layer.flow")
    with using(place):
        expected = called(model, arguments)
        assert_same(called(flow.jit(model), arguments), expected)
    assert_same(flow.Executor(place).run(program, feed, outputs), expected)
    loaded = flow.load(tmp_path / "layer.flow")
    assert_same(flow.Executor().run(loaded, feed, [y.name for y in outputs]), expected)


@every
def test_onnxruntime_gives_the_numbers_of_testing(name, tmp_path):
    from tests.files.onnx.running import run

    make, *arguments = LAYERS[name]
    model = make()
    program, feed, outputs = built(model, arguments)
    flow.export_onnx(program, tmp_path / "layer.onnx", outputs)
    assert_same(run(tmp_path / "layer.onnx", feed), called(model.eval(), arguments))


def test_copies_of_a_layer_that_keeps_an_op_can_be_saved(tmp_path):
    model = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 3, 0.0, flow.ops.tanh), 2)
    program, feed, [out] = built(model, [X])
    flow.save(program, tmp_path / "encoder.flow")
    loaded = flow.load(tmp_path / "encoder.flow")
    assert_same(flow.Executor().run(loaded, feed, [out.name]), called(model, [X]))


def test_is_causal_needs_no_mask_beside_it():
    layer = nn.TransformerEncoderLayer(4, 2, dropout=0.0)
    assert_same(called(layer, [X, None, None, True]), called(layer, [X, ~np.tri(3, dtype=bool)]))


def test_the_encoder_gives_a_layer_its_masks_by_name():
    class PaddingFirst(nn.TransformerEncoderLayer):
        def forward(self, src, src_key_padding_mask=None, src_mask=None, is_causal=False):
            return super().forward(src, src_mask, src_key_padding_mask, is_causal)

    layer, later = PaddingFirst(4, 2, dropout=0.0), ~np.tri(3, dtype=bool)
    assert_same(
        called(nn.TransformerEncoder(layer, 1), [X, later]), called(layer, [X, None, later])
    )


@pytest.mark.parametrize(
    "inputs", [(X[0], X, X), (X, X[:, :1], X[:, :1]), (X, X, X[:2]), (X, X, X[..., :3])]
)
def test_inputs_that_do_not_belong_together_are_refused(inputs):
    with refused("the query, key and value are", "[time, batch, width]"):
        nn.MultiheadAttention(4, 2)(*inputs)


def test_a_sample_that_is_all_padding_gives_no_nan():
    out, weights = called(nn.MultiheadAttention(4, 2), [X, X, X, np.ones((2, 3), bool)])
    assert not out.any() and not weights.any()


def test_a_mask_of_the_wrong_shape_is_told_its_axes():
    layer = nn.MultiheadAttention(4, 2, batch_first=True)
    with pytest.raises(flow.TeachflowError, match=r"attn_mask is \[queries, keys\]"):
        layer(X, X, X, attn_mask=np.tri(7, dtype=bool))
