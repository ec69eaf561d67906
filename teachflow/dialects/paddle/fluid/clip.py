"""What an optimizer's `grad_clip` may be: ways to limit the size of the gradients."""

from dataclasses import dataclass

from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.training import clipping

__all__ = ["GradientClipByGlobalNorm", "GradientClipByNorm", "GradientClipByValue"]


class GradientClipBase:
    def __call__(self, gradients: list[Tensor]) -> list[Tensor]:
        raise NotImplementedError


@dataclass
class GradientClipByValue(GradientClipBase):
    """Keep every element between `min`, by default -max, and `max`."""

    max: float
    min: float | None = None

    def __call__(self, gradients: list[Tensor]) -> list[Tensor]:
        low = -self.max if self.min is None else self.min
        return clipping.clip_by_value(gradients, low, self.max)


@dataclass
class GradientClipByNorm(GradientClipBase):
    """Shorten each parameter's gradient on its own."""

    clip_norm: float

    def __call__(self, gradients: list[Tensor]) -> list[Tensor]:
        return [clipping.clip_by_norm([gradient], self.clip_norm)[0] for gradient in gradients]


@dataclass
class GradientClipByGlobalNorm(GradientClipBase):
    """Shorten all gradients by one factor, which keeps the direction of the step."""

    clip_norm: float
    group_name: str = "default_group"

    def __call__(self, gradients: list[Tensor]) -> list[Tensor]:
        return clipping.clip_by_norm(gradients, self.clip_norm)


publish(globals())
