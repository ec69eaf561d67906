"""What does training leave behind? A new folder each time, so that no run spoils an earlier one.

models/run_1/word_vocab.txt              the dictionary: ids mean nothing without it
models/run_1/settings.json               the settings that the checkpoints were trained with
models/run_1/prefixes.txt                something to continue
models/run_1/rnn_lm_pass_00000.tar.gz    the parameters after the first pass
"""

import json
import math
import re
import sys
from pathlib import Path

import config
from settings import path_of, using

from teachflow.files.writing import write_file
from teachflow.text import Vocabulary

NETWORK = ["rnn_type", "stacked_rnn_num", "emb_dim", "hidden_size"]


def current_settings() -> dict:
    network = {name: getattr(config, name) for name in NETWORK}
    return {"corpus": str(config.corpus), "split": config.split, "network": network}


def start_run(vocabulary: Vocabulary, examples: list[list[str]]) -> Path:
    with using("model_save_dir") as models:
        latest = max((_numbers(run.name)[0] for run in models.glob("run_[0-9]*")), default=0)
        run = models / f"run_{latest + 1}"
        run.mkdir(parents=True)
        vocabulary.save(run / "word_vocab.txt")
        write_file(run / "settings.json", json.dumps(current_settings(), indent=2).encode())
        prefixes = [" ".join(words[:2]) + "\n" for words in examples]
        write_file(run / "prefixes.txt", "".join(prefixes).encode())
    return run


def find_checkpoint() -> Path:
    """The one that config.py names, or else the latest."""
    if config.model_path:
        if not (path := path_of("model_path")).is_file():
            sys.exit(f"There is no checkpoint {path}.\nIn config.py, set model_path = None.")
        return path
    models = path_of("model_save_dir")
    found = list(models.glob("run_[0-9]*/rnn_lm_pass_*.tar.gz"))
    if not found:
        sys.exit(f"There is no trained model in {models} yet.\nFirst: teachflow run train.py")
    return max(found, key=lambda path: (_numbers(path.parent.name), _numbers(path.name)))


def saved_settings(run: Path) -> dict:
    try:
        settings = json.loads((run / "settings.json").read_text("utf-8"))
    except (OSError, ValueError):
        sys.exit(
            f"{run / 'settings.json'} is missing or damaged.\n"
            "Leave a checkpoint in the folder that train.py made for it, or train again."
        )
    if settings != current_settings():
        print(
            f"config.py has changed since this model was trained on {settings['corpus']}. "
            "For the new settings: teachflow run train.py"
        )
    return settings


def _numbers(name: str) -> list:
    """For sorting. The end of a pass, which has no batch number, comes after all its batches."""
    return [*map(int, re.findall(r"\d+", name)), math.inf]
