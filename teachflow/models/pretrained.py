"""Loads GPT-2 from the files that Hugging Face's `transformers` saves. None of them holds code."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from teachflow import nn
from teachflow.core.arguments import brief, non_negative
from teachflow.core.errors import shape_text
from teachflow.core.place import placed
from teachflow.files import hub, safetensors
from teachflow.files.reading import AnyPath, FileError, Limit, parsing, quoted, read_file
from teachflow.text.subwords import Tokenizer

_SETTINGS = Limit(10**6, "settings")
_MOST_BLOCKS = 256
_DEFAULTS = {
    "vocab_size": 50257, "n_positions": 1024, "n_embd": 768, "n_head": 12, "n_layer": 12,
    "layer_norm_epsilon": 1e-5, "embd_pdrop": 0.1, "attn_pdrop": 0.1, "resid_pdrop": 0.1,
}  # fmt: skip
_SYNONYMS = {
    "max_position_embeddings": "n_positions", "hidden_size": "n_embd",
    "num_attention_heads": "n_head", "num_hidden_layers": "n_layer",
}  # fmt: skip
# The other settings that change a result, with the values that GPT computes.
_SUPPORTED: dict[str, list[Any]] = {
    "architectures": [["GPT2LMHeadModel"], ["GPT2Model"], None],
    "activation_function": ["gelu_new", "gelu_pytorch_tanh", "gelu_fast", "gelu"],
    **{name: [True] for name in ("scale_attn_weights", "tie_word_embeddings", "is_causal")},
    **{name: [False] for name in ("scale_attn_by_inverse_layer_idx", "add_cross_attention")},
    **{name: [None, {}] for name in ("auto_map", "quantization_config", "pruned_heads")},
}
_SUPPORTED_BY_TOKENIZER: dict[str, list[Any]] = {
    name: [False, None]
    for name in ("add_prefix_space", "add_bos_token", "add_eos_token", "split_special_tokens")
}
# Our names for the parts, and the file's.
_NAMES = {
    "tokens": "wte", "positions": "wpe", "blocks": "h", "norm": "ln_f", "norm1": "ln_1",
    "norm2": "ln_2", "attention.qkv": "attn.c_attn", "attention.out": "attn.c_proj",
    "mlp.0": "mlp.c_fc", "mlp.2": "mlp.c_proj",
}  # fmt: skip
_PART = re.compile(rf"\b({'|'.join(map(re.escape, _NAMES))})\b")
_SAVE_AGAIN = "Save the model again with save_pretrained, so that its files belong together."


def load(kind: Any, name_or_folder: AnyPath) -> Any:
    """The config comes first, so that another architecture is refused before a long download."""
    find = partial(hub.find, name_or_folder)

    def needed(name: str) -> Path:
        if (path := find(name)) is None:
            raise FileError(
                f"{quoted(name_or_folder)} has no {name}.",
                "It needs config.json and one model.safetensors, as save_pretrained writes them. "
                "A pytorch_model.bin is never read, since it may hold code.",
            )
        return path

    model = _built(kind, needed("config.json"))
    if path := find("tokenizer.json"):
        if settings := find("tokenizer_config.json"):
            _refuse_unsupported(settings, _settings(settings), _SUPPORTED_BY_TOKENIZER)
        model.tokenizer = Tokenizer(path, model.vocabulary_size)
    _fill(model, needed("model.safetensors"))
    return model


def _settings(path: Path) -> dict[str, Any]:
    with parsing(path, "a JSON object"):
        return {**json.loads(read_file(path, _SETTINGS))}


def _refuse_unsupported(path: Path, config: dict[str, Any], allowed: dict[str, list[Any]]) -> None:
    for name, values in allowed.items():
        if config.get(name, values[0]) not in values:
            raise FileError(
                f"{quoted(path)} sets {name} to {brief(config[name])}, which GPT does not support.",
                f"It loads GPT-2 and models like it, in which {name} is {values[0]!r}.",
            )


def _built(kind: Any, path: Path) -> Any:
    """A model of the config's sizes, whose weights take no memory yet."""
    config = _DEFAULTS | _settings(path)
    config |= {name: config[synonym] for synonym, name in _SYNONYMS.items() if synonym in config}
    if config.get("model_type") != "gpt2":
        raise FileError(
            f"{quoted(path)} describes a model of type {brief(config.get('model_type'))}.",
            "GPT loads only GPT-2's architecture, such as 'distilbert/distilgpt2'.",
        )
    with parsing(path, "GPT-2's config"), nn.init.skipped():
        _refuse_unsupported(
            path, config, _SUPPORTED | {"n_inner": [None, 4 * int(config["n_embd"])]}
        )
        if config["n_layer"] > _MOST_BLOCKS:
            raise ValueError(f"n_layer is over {_MOST_BLOCKS}")
        sizes = (config[n] for n in ("vocab_size", "n_positions", "n_embd", "n_head", "n_layer"))
        model = kind(*sizes, dropout=config["resid_pdrop"])
        model.dropout = nn.Dropout(config["embd_pdrop"])
        for block in model.blocks:
            block.attention.dropout = nn.Dropout(config["attn_pdrop"])
            if config.get("activation_function") == "gelu":
                block.mlp[1] = nn.GELU()
        for module in model.modules():
            if isinstance(module, nn.LayerNorm):
                module.eps = non_negative("layer_norm_epsilon", config["layer_norm_epsilon"])
    return model


def _fill(model: nn.Module, path: Path) -> None:
    """One array at a time, so that the weights are never in memory twice."""
    with safetensors.opened(path) as readers:
        unread = {name.removeprefix("transformer."): read for name, read in readers.items()}
        for ours, parameter in model.named_parameters():
            name = _PART.sub(lambda part: _NAMES[part[0]], ours)
            if name not in unread:
                raise FileError(f"{quoted(path)} has no {name!r}.", _SAVE_AGAIN)
            array = unread.pop(name)()
            array = array.T if ours.startswith("blocks") else array  # it stores [inputs, outputs]
            if array.shape != parameter.shape or array.dtype.kind != "f":
                raise FileError(
                    f"{name!r} in {quoted(path)} is {array.dtype} {shape_text(array.shape)}, but "
                    f"the config asks for floats {shape_text(parameter.shape)}.",
                    _SAVE_AGAIN,
                )
            if name == "wte.weight" and "lm_head.weight" in unread:
                _require_tied(path, array, unread.pop("lm_head.weight")())
            parameter.store(placed(np.ascontiguousarray(array, "float32")))
    # Older files also keep each block's causal mask.
    if others := [name for name in unread if not name.endswith(("attn.bias", "attn.masked_bias"))]:
        raise FileError(f"{quoted(path)} has {brief(others[0])}, which GPT lacks.", _SAVE_AGAIN)


def _require_tied(path: Path, embeddings: Any, head: Any) -> None:
    if not np.array_equal(embeddings, head):
        raise FileError(
            f"In {quoted(path)}, 'lm_head.weight' differs from the embeddings.",
            "GPT ties the two, as GPT-2 does, so it cannot load this model.",
        )
