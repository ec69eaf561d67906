"""How do you act while a Model trains? It calls your Callback before and after each step."""

import math
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from teachflow.core.errors import DTypeError, UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.train.serialization import load_param_into_net, save_checkpoint
from teachflow.dialects.mindspore.train.summary import SummaryRecord
from teachflow.dialects.surface import missing, note_quirk, refuse_unless_default
from teachflow.files.ranks import own_folder, own_path
from teachflow.files.reading import AnyPath, to_path
from teachflow.training.optimizers import checked, counted


class _Facts(dict[str, Any]):
    """A dict whose keys are also its attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise missing("run_context.original_args()", name, self, ())
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class RunContext:
    """What a callback is given: the state of the run, and a way to end it."""

    def __init__(self, original_args: Any) -> None:
        if not isinstance(original_args, dict):
            raise DTypeError(f"RunContext needs a dict, not a {type(original_args).__name__}.")
        self._facts, self._stop = original_args, False

    def original_args(self) -> Any:
        """Has `cur_epoch_num`, `cur_step_num` (across epochs), `batch_num`, `net_outputs`..."""
        return self._facts

    def request_stop(self) -> None:
        self._stop = True

    def get_stop_requested(self) -> bool:
        return self._stop


def _passed_to(name: str) -> Any:
    return lambda self, run_context: getattr(self, name)(run_context)


class Callback:
    """Write the methods that you need. Those without `on_` serve training and evaluation alike."""

    def begin(self, run_context: RunContext) -> None:
        """Before the first epoch."""

    def epoch_begin(self, run_context: RunContext) -> None:
        """Before each epoch."""

    def step_begin(self, run_context: RunContext) -> None:
        """Before each batch."""

    def step_end(self, run_context: RunContext) -> None:
        """After each batch."""

    def epoch_end(self, run_context: RunContext) -> None:
        """After each epoch."""

    def end(self, run_context: RunContext) -> None:
        """After the last epoch."""

    on_train_begin = on_eval_begin = _passed_to("begin")
    on_train_epoch_begin = on_eval_epoch_begin = _passed_to("epoch_begin")
    on_train_step_begin = on_eval_step_begin = _passed_to("step_begin")
    on_train_step_end = on_eval_step_end = _passed_to("step_end")
    on_train_epoch_end = on_eval_epoch_end = _passed_to("epoch_end")
    on_train_end = on_eval_end = _passed_to("end")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Called even if training fails."""


def _loss(facts: _Facts) -> float:
    outputs = facts.net_outputs
    first = outputs[0] if isinstance(outputs, tuple | list) else outputs
    return float(np.mean(first.asnumpy() if isinstance(first, Tensor) else first))


def _step_in_epoch(facts: _Facts) -> int:
    return int((facts.cur_step_num - 1) % facts.batch_num + 1)


class LossMonitor(Callback):
    """Prints the loss every `per_print_times` steps, and stops training if it is not finite."""

    def __init__(self, per_print_times: int = 1) -> None:
        self._every = counted("per_print_times", per_print_times, least=0)

    def step_end(self, run_context: RunContext) -> None:
        facts = run_context.original_args()
        where, loss = (
            f"epoch: {facts.cur_epoch_num or 1} step: {_step_in_epoch(facts)}",
            _loss(facts),
        )
        if not math.isfinite(loss):
            raise UsageError(
                f"In {where}, the loss is {loss}, so training cannot go on.",
                "Lower the learning rate, and check the data for NaN and for very large values.",
            )
        if self._every and facts.cur_step_num % self._every == 0:
            print(f"{where}, loss is {loss}", flush=True)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        facts = run_context.original_args()
        if facts.get("metrics"):
            print(f"Eval result: epoch {facts.cur_epoch_num}, metrics: {facts.metrics}")


class TimeMonitor(Callback):
    """Prints how long each epoch took. The number of steps is always the dataset's."""

    def __init__(self, data_size: int | None = None) -> None:
        self.data_size = data_size

    def epoch_begin(self, run_context: RunContext) -> None:
        self._started = time.perf_counter()

    def epoch_end(self, run_context: RunContext) -> None:
        facts, ms = run_context.original_args(), 1000 * (time.perf_counter() - self._started)
        each = f"per step time: {ms / facts.batch_num:5.3f} ms"
        print(f"{facts.mode.title()} epoch time: {ms:5.3f} ms, {each}", flush=True)


class EarlyStopping(Callback):
    """Stops when `monitor` has not improved for `patience` epochs.

    That is 'loss', or with `Model.fit` and data to validate on, 'eval_loss' or a metric's name.
    """

    def __init__(
        self,
        monitor: str = "eval_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: bool = False,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        if mode not in ("auto", "min", "max"):
            raise UsageError(f"mode is 'auto', 'min' or 'max', not {mode!r:.40}.")
        falls = monitor.lower() in ("loss", "eval_loss", "mae", "mse")
        self._sign = -1 if mode == "min" or (mode == "auto" and falls) else 1
        self.monitor, self.min_delta, self.baseline = monitor, abs(min_delta), baseline
        self.patience, self.verbose = counted("patience", patience, least=0), verbose
        self.restore_best_weights = restore_best_weights

    def on_train_begin(self, run_context: RunContext) -> None:
        self.wait = self.stopped_epoch = 0
        self.best = -self._sign * math.inf
        self._best_weights: dict[str, Tensor] = {}

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        facts = run_context.original_args()
        if (value := self._watched(facts)) is None:
            return
        self.wait += 1
        if self._beats(value, self.best):
            self.best = value
            if self.restore_best_weights:
                self._best_weights = {
                    p.name: p.value() for p in facts.train_network.get_parameters()
                }
            if self.baseline is None or self._beats(value, self.baseline):
                self.wait = 0
        if self.wait >= self.patience:
            self.stopped_epoch = facts.cur_epoch_num
            run_context.request_stop()
            if self._best_weights:
                if self.verbose:
                    print("Restoring model weights from the end of the best epoch.")
                load_param_into_net(facts.train_network, self._best_weights)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch:05d}: early stopping")

    def _beats(self, value: float, other: float) -> bool:
        return self._sign * (value - other) > self.min_delta

    def _watched(self, facts: _Facts) -> float | None:
        if self.monitor == "loss":
            return _loss(facts)
        results = facts.get("eval_results")
        if facts.get("valid_dataset") is None:
            note_quirk(f"EarlyStopping cannot see {self.monitor!r} without a valid_dataset.")
        elif results and self.monitor not in results:
            raise UsageError(f"EarlyStopping can watch {['loss', *results]}, not {self.monitor!r}.")
        return float(np.mean(results[self.monitor])) if results else None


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
        steps = counted("save_checkpoint_steps", save_checkpoint_steps or 0, least=0)
        seconds = checked("save_checkpoint_seconds", save_checkpoint_seconds or 0)
        if not steps and not seconds:
            raise UsageError("Give save_checkpoint_steps or save_checkpoint_seconds above 0.")
        self.save_checkpoint_steps = steps
        self.save_checkpoint_seconds = None if steps else save_checkpoint_seconds
        self.keep_checkpoint_max = counted("keep_checkpoint_max", keep_checkpoint_max)
        self.keep_checkpoint_per_n_minutes = None  # keep_checkpoint_max wins, as in MindSpore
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
            raise DTypeError(f"config is a CheckpointConfig, not a {type(config).__name__}.")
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

    def _save(self, facts: _Facts) -> None:
        config = self._config
        path = self._folder / f"{self._prefix}-{facts.cur_epoch_num}_{_step_in_epoch(facts)}.ckpt"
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


class SummaryCollector(Callback):
    """Records the first step and every `collect_freq`th for TensorBoard, and each evaluation.

    It takes the loss, the input pictures, histograms of five parameters, and whatever the
    network's summary operators were given. `collect_specified_data` changes that choice.
    """

    def __init__(
        self,
        summary_dir: AnyPath,
        collect_freq: int = 10,
        num_process: int = 32,
        collect_specified_data: dict[str, Any] | None = None,
        keep_default_action: bool = True,
        custom_lineage_data: None = None,
        collect_tensor_freq: None = None,
        max_file_size: None = None,
        export_options: None = None,
    ) -> None:
        refuse_unless_default(
            "SummaryCollector",
            custom_lineage_data=(custom_lineage_data, None),
            collect_tensor_freq=(collect_tensor_freq, None),
            max_file_size=(max_file_size, None),
            export_options=(export_options, None),
        )
        if not isinstance(keep_default_action, bool):
            raise DTypeError(f"keep_default_action is {keep_default_action!r:.40}.", _A_FLAG)
        self._every, self._step = counted("collect_freq", collect_freq), 0
        self._wanted = _USUAL_SUMMARIES if keep_default_action else {}
        if collect_specified_data is not None:
            self._wanted = self._wanted | _checked_summaries(collect_specified_data)
        self._record = SummaryRecord(summary_dir)

    def on_train_step_end(self, run_context: RunContext) -> None:
        facts, add = run_context.original_args(), self._record.add_value
        self._step += 1  # on through a second `train`, or its curve would double back
        if self._step > 1 and self._step % self._every:
            return
        if self._wanted.get("collect_metric"):
            add("scalar", "loss/auto", _loss(facts))
        data = facts.train_dataset_element[0]
        if self._wanted.get("collect_input_data") and data.ndim == 4 and data.shape[1] in (1, 3):
            add("image", "input_data/auto", data)
        if "histogram_regular" in self._wanted:
            for parameter in _matching(self._wanted["histogram_regular"], facts.network):
                add("histogram", f"{parameter.name}/auto", parameter)
        self._record.set_mode("train")
        self._record.record(self._step)

    def on_eval_end(self, run_context: RunContext) -> None:
        for name, score in run_context.original_args().eval_results.items():
            if self._wanted.get("collect_metric") and np.size(score) == 1:
                self._record.add_value("scalar", f"{name}/eval", score)
        self._record.set_mode("eval")
        self._record.record(self._step)


_USUAL_SUMMARIES = {"collect_metric": True, "collect_input_data": True, "histogram_regular": None}
_OTHER_SUMMARIES = ("graph", "dataset_graph", "train_lineage", "eval_lineage", "landscape")
_A_FLAG = "Make it True or False."


def _matching(pattern: str | None, network: Any) -> list[Any]:
    parameters = list(network.trainable_params())
    if pattern is None:
        return parameters[:5]
    if not (chosen := [p for p in parameters if re.match(pattern, p.name)]):
        note_quirk(f"No parameter's name starts with {pattern!r:.60}, so none gets a histogram.")
    return chosen


def _checked_summaries(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise DTypeError(f"collect_specified_data is a dict, not a {type(given).__name__}.")
    for key, value in given.items():
        switched_off = not value and key in [f"collect_{name}" for name in _OTHER_SUMMARIES]
        if key not in _USUAL_SUMMARIES and not switched_off:
            raise UsageError(
                f"teachflow's SummaryCollector does not support {key!r:.40}.",
                f"It has {', '.join(_USUAL_SUMMARIES)}.",
            )
        if key in ("collect_metric", "collect_input_data") and not isinstance(value, bool):
            raise DTypeError(f"{key} is {value!r:.40}.", _A_FLAG)
    try:
        if (pattern := given.get("histogram_regular")) is not None:
            re.match(pattern, "")
    except (re.error, TypeError) as error:
        raise UsageError(
            f"histogram_regular is not a regular expression: {error}.",
            "Write one that starts the parameters' names, such as 'conv1|fc'.",
        ) from None
    return given


__all__ = [
    "Callback", "CheckpointConfig", "EarlyStopping", "LossMonitor", "ModelCheckpoint", "RunContext",
    "SummaryCollector", "TimeMonitor",
]  # fmt: skip
publish(globals())
