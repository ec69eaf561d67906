"""What a Model calls before and after each step, and what it passes."""

from typing import Any, Self

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.surface import missing


class Facts(dict[str, Any]):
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
            raise WrongTypeError(f"RunContext needs a dict, not a {type(original_args).__name__}.")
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


def loss_of(facts: Facts) -> float:
    outputs = facts.net_outputs
    first = outputs[0] if isinstance(outputs, tuple | list) else outputs
    return float(np.mean(first.asnumpy() if isinstance(first, Tensor) else first))


def step_in_epoch(facts: Facts) -> int:
    return int((facts.cur_step_num - 1) % facts.batch_num + 1)


__all__ = ["Callback", "RunContext"]
publish(globals())
