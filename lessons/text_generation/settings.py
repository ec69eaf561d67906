"""What if config.py has a mistake? The script stops before it starts, and names the setting."""

import math
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import config
from network_conf import CELLS

from teachflow import TeachflowError

HERE = Path(__file__).parent
COUNTS = [
    "min_count", "max_word_num", "stacked_rnn_num", "emb_dim", "hidden_size", "num_passes",
    "batch_size", "log_period", "beam_size", "max_gen_len",
]  # fmt: skip


def check_settings() -> None:
    _point_out_unused()
    for name, choices in {"rnn_type": list(CELLS), "split": ["words", "characters"]}.items():
        if getattr(config, name) not in choices:
            _refuse(name, " or ".join(map(repr, choices)))
    for name, least in (
        dict.fromkeys(COUNTS, 1) | {"save_period_by_batches": 0, "seed": 0}
    ).items():
        if type(getattr(config, name)) is not int or getattr(config, name) < least:
            _refuse(name, f"a whole number, {least} or more")
    if not isinstance(config.learning_rate, int | float) or not 0 < config.learning_rate < math.inf:
        _refuse("learning_rate", "a number above 0")
    for name in ("corpus", "test_file", "gen_file", "model_path"):
        if getattr(config, name) and path_of(name).resolve() == path_of("gen_result").resolve():
            _refuse("gen_result", f"differ from {name}, which it would overwrite")


def _point_out_unused() -> None:
    """A misspelt setting is a new variable, which nothing reads."""
    scripts = [path for path in HERE.glob("*.py") if path.name != "config.py"]
    used = set(re.findall(r"\w+", " ".join(path.read_text("utf-8", "replace") for path in scripts)))
    for name in re.findall(r"(?m)^(\w+) *=", (HERE / "config.py").read_text("utf-8", "replace")):
        if name not in used:
            print(f"config.py sets {name}, but no script reads it. Is it misspelt?")


def path_of(setting: str) -> Path:
    if not isinstance(getattr(config, setting), str | Path):
        _refuse(setting, "a path, in quotes")
    return HERE / Path(getattr(config, setting)).expanduser()


@contextmanager
def using(setting: str) -> Iterator[Path]:
    """Gives the path that a setting holds. If that file is refused, says which setting it was."""
    path = path_of(setting)
    try:
        yield path
    except TeachflowError as error:
        # teachflow's advice about a missing file is for paths from the working directory.
        fix = error.fix if path.exists() else f"A relative path starts from {HERE}."
        sys.exit(f"{error.problem}\n{fix}\nIn config.py, {setting} chooses this file.")
    except OSError as error:
        sys.exit(f"Cannot use {path}: {error.strerror}.\nChange {setting} in config.py.")


def _refuse(name: str, wanted: str) -> NoReturn:
    sys.exit(f"In config.py, {name} is {getattr(config, name)!r}. Make it {wanted}.")
