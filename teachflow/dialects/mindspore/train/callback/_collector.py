"""SummaryCollector, the callback that records a Model's run for TensorBoard."""

import re
from typing import Any

import numpy as np

from teachflow.core.arguments import flag, whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.train.callback._base import Callback, RunContext, loss_of
from teachflow.dialects.mindspore.train.summary import SummaryRecord
from teachflow.dialects.surface import note_quirk, refuse_unless_default
from teachflow.files.reading import AnyPath

_USUAL_SUMMARIES: dict[str, Any] = {
    "collect_metric": True,
    "collect_input_data": True,
    "histogram_regular": None,
}
_OTHER_SUMMARIES = ("graph", "dataset_graph", "train_lineage", "eval_lineage", "landscape")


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
        flag("keep_default_action", keep_default_action)
        self._every, self._step = whole_number("collect_freq", collect_freq), 0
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
            add("scalar", "loss/auto", loss_of(facts))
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


def _matching(pattern: str | None, network: Any) -> list[Any]:
    parameters = list(network.trainable_params())
    if pattern is None:
        return parameters[:5]
    if not (chosen := [p for p in parameters if re.match(pattern, p.name)]):
        note_quirk(f"No parameter's name starts with {pattern!r:.60}, so none gets a histogram.")
    return chosen


def _checked_summaries(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise WrongTypeError(f"collect_specified_data is a dict, not a {type(given).__name__}.")
    for key, value in given.items():
        switched_off = not value and key in [f"collect_{name}" for name in _OTHER_SUMMARIES]
        if key not in _USUAL_SUMMARIES and not switched_off:
            raise UsageError(
                f"teachflow's SummaryCollector does not support {key!r:.40}.",
                f"It has {', '.join(_USUAL_SUMMARIES)}.",
            )
        if key in ("collect_metric", "collect_input_data"):
            flag(key, value)
    try:
        if (pattern := given.get("histogram_regular")) is not None:
            re.match(pattern, "")
    except (re.error, TypeError) as error:
        raise UsageError(
            f"histogram_regular is not a regular expression: {error}.",
            "Write one that starts the parameters' names, such as 'conv1|fc'.",
        ) from None
    return given


__all__ = ["SummaryCollector"]
publish(globals())
