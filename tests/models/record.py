"""Records a tiny GPT-2 and its logits with `transformers`, which the tests then do not need."""

import json
from pathlib import Path

import tokenizers
import torch
from transformers import GPT2Config, GPT2LMHeadModel

FOLDER = Path(__file__).with_name("tiny_gpt2")
IDS = [[104, 105, 32, 256, 3]]
SETTINGS = [{}, {"layer_norm_epsilon": 0.1}, {"activation_function": "gelu"}]
SETTINGS += [{"num_attention_heads": 1}, {"reorder_and_upcast_attn": True}]

torch.manual_seed(0)
sizes = {"vocab_size": 260, "n_positions": 8, "n_embd": 4, "n_head": 2, "n_layer": 2}
model = GPT2LMHeadModel(GPT2Config(**sizes, bos_token_id=258, eos_token_id=258))
for parameter in model.parameters():
    torch.nn.init.normal_(parameter)
model.save_pretrained(FOLDER)
(FOLDER / "generation_config.json").unlink()

# The 256 bytes, " a", "ab" and the end. The model has one id more.
tokens = [*sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet()), "Ġa", "ab"]
ids = {token: number for number, token in enumerate(tokens)}
tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(ids, [("Ġ", "a"), ("a", "b")]))
tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
tokenizer.decoder = tokenizers.decoders.ByteLevel()
tokenizer.add_special_tokens(["<|endoftext|>"])
tokenizer.enable_truncation(2)
tokenizer.save(str(FOLDER / "tokenizer.json"), pretty=False)

answers = []
for settings in SETTINGS:
    config = GPT2Config.from_dict(json.loads((FOLDER / "config.json").read_text()) | settings)
    logits = GPT2LMHeadModel.from_pretrained(FOLDER, config=config)(torch.tensor(IDS)).logits
    answers.append({"settings": settings, "ids": IDS, "logits": logits[0, :, :4].tolist()})
FOLDER.with_suffix(".json").write_text("[\n" + ",\n".join(map(json.dumps, answers)) + "\n]\n")
