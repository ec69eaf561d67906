"""What counts a schedule's steps in dygraph mode, where no Program runs? The schedule itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.journal import change
from teachflow.core.tensor import Tensor


@dataclass
class EagerSchedule:
    formula: Callable[[Tensor], Tensor]
    step_num: int  # its optimizer adds 1 with each `minimize`
    last_rate: Tensor | None = None

    def rate(self) -> Tensor:
        rate = self.formula(Tensor([self.step_num], "float32"))
        change(self, last_rate=rate)
        return rate

    def __float__(self) -> float:
        """The rate of the last step, or of the first if none has been taken."""
        return float(self.rate() if self.last_rate is None else self.last_rate)

    def state_dict(self) -> dict[str, Any]:
        """Its share of the optimizer's state. Real Paddle wants the number twice."""
        step = self.step_num
        return {"LR_Scheduler": {"step_num": step}, "global_step": np.array([step], "int32")}


def saved_step(state_dict: Any) -> int:
    step = state_dict.get("global_step") if isinstance(state_dict, Mapping) else None
    if not isinstance(step, np.ndarray) or step.shape != (1,) or step.dtype.kind != "i":
        raise UsageError(
            "This optimizer has a schedule, but was given no 'global_step' to go on from.",
            "Pass the state of an optimizer that had a schedule too.",
        )
    return int(step[0])
