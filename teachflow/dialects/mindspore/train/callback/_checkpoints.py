"""ModelCheckpoint, which saves every so often and keeps the latest files."""

import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.train.callback._base import (
    Callback,
    Facts,
    RunContext,
    step_in_epoch,
)
from teachflow.dialects.mindspore.train.serialization import save_checkpoint
from teachflow.dialects.surface import note_quirk, refuse_unless_default
from teachflow.files.ranks import own_folder, own_path
from teachflow.files.reading import AnyPath, to_path


class CheckpointConfig:
    """When ModelCheckpoint saves, and how many files it keeps. Steps win over seconds."""

    def __init__(
        self,
        save_checkpoint_steps: int | None = 1,
        save_checkpoint_seconds: int | None = 0,
        keep_checkpoint_max: int = 5,
        keep_checkpoint_per_n_minutes: int | None = 0,
        integrated_save: bool = True,
        async_save: bool = False,
        saved_network: Any = None,
        append_info: Sequence[Any] | None = None,
        enc_key: None = None,
        enc_mode: str = "AES-GCM",
        crc_check: bool = False,
        format: str = "ckpt",
    ) -> None:
        refuse_unless_default("CheckpointConfig", enc_key=(enc_key, None), format=(format, "ckpt"))
        steps = whole_number("save_checkpoint_steps", save_checkpoint_steps or 0, least=0)
        seconds = non_negative("save_checkpoint_seconds", save_checkpoint_seconds or 0)
        if not steps and not seconds:
            raise UsageError("Give save_checkpoint_steps or save_checkpoint_seconds above 0.")
        if steps and seconds:
            note_quirk("save_checkpoint_seconds has no effect unless save_checkpoint_steps=None.")
        if keep_checkpoint_per_n_minutes:
            note_quirk("keep_checkpoint_per_n_minutes has no effect: keep_checkpoint_max applies.")
        self.save_checkpoint_steps = steps
        self.save_checkpoint_seconds = None if steps else save_checkpoint_seconds
        self.keep_checkpoint_max = whole_number("keep_checkpoint_max", keep_checkpoint_max)
        self.keep_checkpoint_per_n_minutes = None
        self.integrated_save, self.async_save = integrated_save, async_save
        self.saved_network, self.crc_check = saved_network, crc_check
        self.enc_key, self.enc_mode = enc_key, enc_mode
        self.append_dict = _appended(append_info) if append_info else None

    def get_checkpoint_policy(self) -> dict[str, Any]:
        keys = ("save_checkpoint", "keep_checkpoint", "saved_network")
        return {key: value for key, value in vars(self).items() if key.startswith(keys)}


def _appended(info: Sequence[Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for item in info:
        if not isinstance(item, dict) and item not in ("epoch_num", "step_num"):
            raise UsageError("append_info is a list of 'epoch_num', 'step_num' and a dict.")
        values |= item if isinstance(item, dict) else {item: 0}
    return values


class ModelCheckpoint(Callback):
    """Saves the network and its optimizer as `prefix-epoch_step.ckpt`, and once more at the end."""

    def __init__(
        self,
        prefix: str = "CKP",
        directory: AnyPath | None = None,
        config: CheckpointConfig | None = None,
    ) -> None:
        if not isinstance(prefix, str) or re.search(r"[/\\\0]", prefix):
            raise UsageError(
                f"The prefix is the start of a file's name, so it cannot be {prefix!r:.60}.",
                "Give the folder as directory=....",
            )
        if not isinstance(config, CheckpointConfig | None):
            raise WrongTypeError(f"config is a CheckpointConfig, not a {type(config).__name__}.")
        self._folder = own_folder(to_path(directory or ".").absolute())
        self._given_prefix, self._config = prefix, config or CheckpointConfig()
        self.latest_ckpt_file_name = ""

    def on_train_begin(self, run_context: RunContext) -> None:
        self._prefix = _unused_prefix(self._folder, self._given_prefix)
        self._kept: list[Path] = []  # it deletes no file but its own
        self._last_step, self._last_time = 0, time.monotonic()

    def on_train_step_end(self, run_context: RunContext) -> None:
        facts, config = run_context.original_args(), self._config
        if config.save_checkpoint_seconds:
            due = time.monotonic() - self._last_time > config.save_checkpoint_seconds
        else:
            due = facts.cur_step_num >= self._last_step + config.save_checkpoint_steps
        if due:
            self._save(facts)

    def on_train_end(self, run_context: RunContext) -> None:
        if run_context.original_args().cur_step_num > self._last_step:
            self._save(run_context.original_args())

    def _save(self, facts: Facts) -> None:
        config = self._config
        path = self._folder / f"{self._prefix}-{facts.cur_epoch_num}_{step_in_epoch(facts)}.ckpt"
        path = own_path(path)  # the prefix may name another rank
        extra = dict(config.append_dict or {})
        for key in extra.keys() & {"epoch_num", "step_num"}:
            extra[key] += facts[f"cur_{key}"]
        network = facts.train_network if config.saved_network is None else config.saved_network
        save_checkpoint(network, path, append_dict=extra, crc_check=config.crc_check)
        self.latest_ckpt_file_name = str(path)
        self._last_step, self._last_time = facts.cur_step_num, time.monotonic()
        self._kept.append(path)
        if len(self._kept) > config.keep_checkpoint_max:  # only once the new one is safe
            self._kept.pop(0).unlink(missing_ok=True)


def _unused_prefix(folder: Path, prefix: str) -> str:
    """A second run saves as `prefix_1`, and so on, and leaves the files of the first alone."""
    pattern = re.compile(rf"{re.escape(prefix)}(?:_(\d+))?-")
    runs = [int(m[1] or 0) for path in folder.glob("*.ckpt") if (m := pattern.match(path.name))]
    return f"{prefix}_{max(runs) + 1}" if runs else prefix


__all__ = ["CheckpointConfig", "ModelCheckpoint"]
publish(globals())
