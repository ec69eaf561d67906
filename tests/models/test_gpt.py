import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import nn, text
from teachflow.models import GPT, gpt
from tests.support.refusals import refused

IDS = np.int64([[3, 1, 4, 1, 5], [2, 7, 1, 8, 2]])


@pytest.fixture
def model():
    """With large weights, so that every part matters to the logits."""
    model = GPT(vocabulary_size=10, context=6, width=8, heads=2, blocks=2, dropout=0.1)
    for parameter in model.parameters():
        nn.init.normal_(parameter, std=0.3 if parameter.shape == (10, 8) else 1)
    return model.eval()


def test_it_has_one_table_of_tokens_and_starts_by_guessing_evenly():
    model = GPT(100, 6, 8, 2, 1)
    assert [name for name, x in model.state_dict().items() if 100 in x.shape] == ["tokens.weight"]
    assert model.loss(model(IDS), IDS[::-1]).item() == pytest.approx(np.log(100), abs=0.05)


def test_no_position_reads_a_later_one(model):
    assert_allclose(model(IDS[:, :3]).numpy(), model(IDS).numpy()[:, :3], atol=1e-5)


@pytest.mark.parametrize("temperature", [0, 3.0])
def test_the_cache_changes_no_token_even_past_the_context(model, temperature, place):
    texts = []
    for cache in (True, False):
        flow.seed(1)
        texts.append(model.to(place).generate([3, 1], 9, temperature, cache=cache))
    assert texts[0] == texts[1] and len(texts[0]) == 9


def test_the_cache_changes_no_logit_if_a_block_is_shared_or_keeps_none(model, monkeypatch):
    def assert_cache_changes_nothing():
        rows = []
        monkeypatch.setattr(gpt, "_draw", lambda logits, *_: rows.append(logits) or 7)
        for cache in (True, False):
            model.generate([3, 1], 3, cache=cache)
        assert_allclose(rows[:3], rows[3:], atol=1e-5)

    first, second = model.blocks
    model.blocks[1] = first
    assert_cache_changes_nothing()
    model.blocks[1], attend = second, second.attention.forward
    monkeypatch.setattr(second.attention, "forward", lambda x, cache: attend(x))
    assert_cache_changes_nothing()


def test_with_the_cache_a_step_reads_one_token(model, monkeypatch):
    lengths, embed = [], model.tokens.forward
    monkeypatch.setattr(model.tokens, "forward", lambda x: lengths.append(x.size) or embed(x))
    model.generate([3, 1, 4], 6)
    assert lengths == [3, 1, 1, 1, 6, 6]


def test_tokens_are_drawn_by_temperature_among_the_top_k(model):
    p = model.next_word([3, 1]) ** (1 / 2)
    p[p < np.sort(p)[-3]] = 0
    drawn = [model.generate([3, 1], 1, temperature=2, top_k=3)[0] for _ in range(400)]
    assert set(drawn) == set(np.flatnonzero(p))
    assert_allclose(np.bincount(drawn, minlength=10) / 400, p / p.sum(), atol=0.07)
    assert model.generate([3, 1], 1, temperature=1e-320) == [p.argmax()]


def test_generating_uses_no_dropout_and_leaves_the_mode_and_the_prompt(model):
    prompt, expected = [3, 1], model.next_word([3, 1])
    assert_array_equal(model.train().next_word(prompt), expected)
    assert model.generate(prompt, 1, 0) == [expected.argmax()]
    assert model.training and prompt == [3, 1]


def test_a_head_that_is_off_is_like_one_whose_output_is_not_read(model):
    jitted, whole = flow.jit(model), model(IDS).numpy()
    jitted(IDS)
    with model.without_head(1, 0), model.without_head(0, 1):
        eager, traced = model(IDS).numpy(), jitted(IDS).numpy()
    assert_array_equal(jitted(IDS).numpy(), whole)
    for block, kept in zip(model.blocks, [np.arange(8) < 4, np.arange(8) >= 4]):
        block.attention.out.weight.assign(block.attention.out.weight.numpy() * kept)
    assert_allclose([eager, traced], [model(IDS).numpy()] * 2, atol=1e-5)
    assert not np.allclose(eager, whole, atol=0.01)


@pytest.mark.parametrize("wrap", [lambda model: model, flow.jit], ids=["eager", "jit"])
def test_fit_teaches_it_a_sentence_that_beam_search_finds(wrap):
    vocabulary = text.Vocabulary.build(["to be or not to be"])
    ids = np.int64([[*vocabulary.encode("to be or not to be"), vocabulary.END]])
    model = GPT(len(vocabulary), 8, 16, 2, 1)
    batches = [(ids[:, :-1], ids[:, 1:])] * 60
    flow.fit(wrap(model), model.loss, flow.optimizers.Adam(0.01), batches, progress=False)
    search = text.beam_search(model.next_word, vocabulary, "to be", max_words=6)
    assert str(search[0]) == "or not to be <e>"
    assert "Best: or not to be" in repr(flow.show(search))


def test_padding_does_not_count_in_the_loss(model):
    padded = np.where(np.arange(5) < 3, IDS, -100)
    expected = model.loss(model(IDS[:, :3]), IDS[:, :3]).item()
    assert model.loss(model(IDS), padded).item() == pytest.approx(expected, rel=1e-5)


def test_it_exports_to_onnx_for_any_batch_and_length(model, tmp_path):
    from tests.files.onnx.running import run

    with flow.Program() as program:
        logits = model(flow.input("ids", [None, None], "int64"))
    flow.export_onnx(program, tmp_path / "gpt.onnx", [logits])
    assert_allclose(run(tmp_path / "gpt.onnx", {"ids": IDS})[0], model(IDS).numpy(), atol=1e-4)


MISTAKES = {
    "7 tokens, but this model's context is 6": lambda model: model.generate([1] * 7, 1),
    "ids[:, -6:]": lambda model: model([[1] * 7]),
    "pass [ids]": lambda model: model([1, 2]),
    "from 0 to 9": lambda model: model.generate([10], 1),
    "one row: ids[0]": lambda model: model.generate([[1, 2]], 1),
    "vocabulary.encode": lambda model: model.generate(["to", "be"], 1),
    "encode(text)": lambda model: model.generate("to be", 1),
    "one or more ids": lambda model: model.generate([], 1),
    "temperature": lambda model: model.generate([1], 1, -1),
    "top_k": lambda model: model.generate([1], 1, top_k=0),
    "count": lambda model: model.generate([1], -1),
    "y is ids[:, 1:]": lambda model: model.loss(model(IDS), IDS.T),
    "no head 2 in block 0": lambda model: model.without_head(0, 2).__enter__(),
    "head is 1.0": lambda model: model.without_head(0, 1.0).__enter__(),
    "no tokenizer": lambda model: model.tokenizer,
    "among 3 heads": lambda model: GPT(10, 6, 8, 3, 1),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_refused_with_its_cause(model, cause):
    with refused(cause):
        MISTAKES[cause](model)
