"""The pretrained models that tests load. Run this file to download them: no test does."""

import pytest

FILES = {
    "timm/resnet18.a1_in1k": ["model.safetensors"],
    "distilbert/distilgpt2": [
        "config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors",
    ],
}  # fmt: skip
GPT2_LESSON = "19_inside_gpt2.ipynb"


def file_or_skip(model, name):
    hub = pytest.importorskip("huggingface_hub")
    path = hub.try_to_load_from_cache(model, name)
    if not isinstance(path, str):
        pytest.skip(f"{model} is not downloaded: run `python tests/support/pretrained.py`.")
    return path


def name_or_skip(model):
    if "tokenizer.json" in FILES[model]:
        pytest.importorskip("tokenizers")
    for name in FILES[model]:
        file_or_skip(model, name)
    return model


if __name__ == "__main__":
    from huggingface_hub import hf_hub_download

    for model, names in FILES.items():
        for name in names:
            hf_hub_download(model, name)
