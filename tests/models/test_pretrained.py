"""A tiny GPT-2 that `record.py` saved with `transformers`, and then the real one."""

import json
import shutil
import tracemalloc
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file, save_file

import teachflow as flow
from teachflow import text
from teachflow.core.watch import Observer
from teachflow.models import GPT
from tests.support.pretrained import name_or_skip
from tests.support.refusals import refused

HERE = Path(__file__).parent
TINY = json.loads((HERE / "tiny_gpt2.json").read_text())
REAL = json.loads((HERE.parent / "conformance/gpt2.json").read_text())


@pytest.fixture
def folder(tmp_path):
    """The model without its tokenizer, which needs an extra."""
    others = shutil.ignore_patterns("tokenizer.json")
    return shutil.copytree(HERE / "tiny_gpt2", tmp_path / "my model 模型", ignore=others)


@pytest.fixture
def tokenized(folder):
    pytest.importorskip("tokenizers")
    shutil.copy(HERE / "tiny_gpt2/tokenizer.json", folder)
    return folder


def configure(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings), "utf-8-sig")


def rewrite(folder, change):
    path = folder / "model.safetensors"
    save_file(change({name: x.copy() for name, x in load_file(path).items()}), path)


def logits(folder):
    return GPT.from_pretrained(folder)(TINY[0]["ids"]).numpy()[0, :, :4]


@pytest.mark.parametrize("case", TINY, ids=lambda case: str(case["settings"]))
def test_a_setting_is_honoured_as_transformers_does(folder, case):
    configure(folder, **case["settings"])
    assert_allclose(logits(folder), case["logits"], atol=1e-5)


def test_each_rate_of_dropout_is_kept_for_training(folder):
    configure(folder, embd_pdrop=0.1, attn_pdrop=0.2, resid_pdrop=0.3)
    model = GPT.from_pretrained(folder)
    parts = model, model.blocks[1].attention, model.blocks[1]
    assert [part.dropout.p for part in parts] == [0.1, 0.2, 0.3]


def test_older_files_have_no_prefix_but_masks_and_a_tied_head(folder):
    def older(arrays):
        arrays = {name.removeprefix("transformer."): x for name, x in arrays.items()}
        return arrays | {"h.0.attn.bias": np.tri(8), "lm_head.weight": arrays["wte.weight"].copy()}

    rewrite(folder, older)
    assert_allclose(logits(folder), TINY[0]["logits"], atol=1e-5)


def test_float16_weights_become_float32(folder):
    rewrite(folder, lambda arrays: {name: x.astype("float16") for name, x in arrays.items()})
    assert_allclose(logits(folder), np.float32(TINY[0]["logits"]), atol=0.03, strict=True)


def test_loading_draws_no_random_numbers_and_later_layers_do(folder):
    expected = flow.nn.Linear(2, 2).weight.numpy()
    flow.seed(0)
    GPT.from_pretrained(folder)
    assert_array_equal(flow.nn.Linear(2, 2).weight.numpy(), expected)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model_type": "bert"}, "of type 'bert'"),
        ({"architectures": ["GPT2ForTokenClassification"]}, "GPT2ForTokenClassification"),
        ({"activation_function": "relu"}, "activation_function to 'relu'"),
        ({"scale_attn_weights": False}, "scale_attn_weights"),
        ({"scale_attn_by_inverse_layer_idx": True}, "scale_attn_by_inverse_layer_idx"),
        ({"tie_word_embeddings": False}, "tie_word_embeddings"),
        ({"auto_map": {"AutoModel": "mine.Model"}}, "auto_map"),
        ({"n_inner": 8}, "n_inner"),
        ({"n_layer": 1}, "which GPT lacks"),
        ({"n_layer": 3}, "has no 'h.2.ln_1.weight'"),
        ({"n_layer": 10**9}, "over 256"),
        ({"n_embd": 10**6}, "the config asks for floats [260, 1000000]"),
        ({"n_head": "two"}, "heads is 'two'"),
    ],
    ids=str,
)
def test_a_config_of_another_model_is_refused(folder, settings, cause):
    configure(folder, **settings)
    with refused(cause):
        GPT.from_pretrained(folder)


def test_an_untied_head_is_refused(folder):
    rewrite(folder, lambda arrays: arrays | {"lm_head.weight": np.ones((260, 4), "float32")})
    with refused("'lm_head.weight' differs"):
        GPT.from_pretrained(folder)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_file_that_is_cut_short_is_named(tokenized, name):
    (tokenized / name).write_bytes((tokenized / name).read_bytes()[:-9])
    with refused(name, "is damaged"):
        GPT.from_pretrained(tokenized)


def test_a_pickle_is_not_read_and_a_missing_folder_is_not_downloaded(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with refused("has no model.safetensors", "may hold code"):
        GPT.from_pretrained(folder)
    with refused("There is no folder"):
        GPT.from_pretrained("./gpt2")


def test_by_name_it_downloads_unless_that_is_forbidden(folder, monkeypatch):
    hub = pytest.importorskip("huggingface_hub")

    def download(name, file):
        if not (folder / file).exists():
            raise hub.errors.EntryNotFoundError(file)
        return str(folder / file)

    monkeypatch.setattr(hub, "hf_hub_download", download)
    with refused("config.json of 'nobody/tiny'", "TEACHFLOW_OFFLINE"):
        GPT.from_pretrained("nobody/tiny")
    monkeypatch.delenv("TEACHFLOW_OFFLINE")
    assert_allclose(logits("nobody/tiny"), TINY[0]["logits"], atol=1e-5)


def test_the_tokenizer_gives_any_text_back_and_labels_every_token(tokenized):
    tokenizer = deepcopy(GPT.from_pretrained(tokenized)).tokenizer
    ids = tokenizer.encode(sentence := "ab a\n月\\<|endoftext|>")
    assert tokenizer.decode(ids) == sentence and tokenizer.decode(ids[:4]) == "ab a\n�"
    assert " ".join(tokenizer.words[n] for n in ids) == r"ab ␣a \n \xe6 \x9c \x88 \\ <e>"
    assert len(set(tokenizer)) == 260 and "ab" in tokenizer
    assert tokenizer.decode(flow.Tensor(ids)) == sentence
    with refused("No token has the id 260"):
        tokenizer.decode([260])


def test_a_setting_that_would_change_the_ids_is_refused(tokenized):
    (tokenized / "tokenizer_config.json").write_text('{"add_prefix_space": true}')
    with refused("add_prefix_space"):
        GPT.from_pretrained(tokenized)


def test_beam_search_takes_the_tokenizer_and_may_write_token_0(tokenized):
    model = GPT.from_pretrained(tokenized)
    [best] = text.beam_search(model.next_word, model.tokenizer, "ab a", 1, max_words=4)
    greedy = model.generate(model.tokenizer.encode("ab a"), 4, temperature=0)
    assert [model.tokenizer[word] for word in best.words] == greedy
    first_or_end = lambda ids: np.eye(260)[258 if ids[-1] == 0 else 0]  # noqa: E731
    assert str(text.greedy(first_or_end, model.tokenizer, "a")) == "! <e>"


class LastWeights(Observer):
    def ran(self, node, inputs, outputs):
        if node.op.name == "attention_weights":
            self.weights = outputs[0]


@pytest.mark.pretrained
def test_distilgpt2_gives_the_answers_of_transformers_and_is_in_memory_once():
    name = name_or_skip(REAL["model"])
    tracemalloc.start()
    model = GPT.from_pretrained(name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * sum(4 * parameter.size for parameter in model.parameters())
    for case in REAL["cases"]:
        ids = model.tokenizer.encode(case["prompt"])
        assert ids == case["ids"]
        with LastWeights() as last:
            scores = model([ids]).numpy()[0, -1]
        assert np.argsort(-scores)[:5].tolist() == case["top_ids"]
        assert_allclose(scores[case["top_ids"]], case["top_logits"], atol=1e-3)
        assert_allclose(last.weights[0, 0, -1], case["last_layer_head_0_last_row"], atol=1e-4)
        for cache in (True, False):
            assert model.generate(ids, 8, temperature=0, cache=cache) == case["greedy"]
