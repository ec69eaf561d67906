"""What an optimizer's `grad_clip` may be: ways to limit the size of the gradients."""

from dataclasses import dataclass
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._program import default_main_program, in_dygraph_mode
from teachflow.dialects.paddle.fluid.backward import named
from teachflow.dialects.surface import note_quirk
from teachflow.training import clipping

__all__ = [
    "GradientClipByGlobalNorm", "GradientClipByNorm", "GradientClipByValue", "set_gradient_clip",
]  # fmt: skip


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


def set_gradient_clip(clip: GradientClipBase, param_list: Any = None, program: Any = None) -> None:
    """Have a later `minimize` clip these parameters' gradients, unless it has its own grad_clip."""
    if not isinstance(clip, GradientClipBase):
        raise WrongTypeError("clip is, for example, fluid.clip.GradientClipByNorm(1.0).")
    if in_dygraph_mode():
        raise UsageError("In dygraph mode, pass the clip to the optimizer, as grad_clip.")
    program = program or default_main_program()
    block = program.global_block()
    if not block.all_parameters() or any(
        n.operator.name.endswith("_grad") for n in program._core.nodes
    ):
        note_quirk("Fluid's set_gradient_clip acts only between building a network and minimize.")
    chosen: Any = block.all_parameters() if param_list is None else named(block, param_list)
    for parameter in chosen:
        parameter.gradient_clip_attr = clip


def by_parameter(clips: list[GradientClipBase | None], gradients: list[Tensor]) -> list[Tensor]:
    """The gradients whose parameters have equal clips are clipped together."""
    clipped = dict(enumerate(gradients))
    for first, clip in enumerate(clips):
        if clip and clips.index(clip) == first:
            group = [number for number, other in enumerate(clips) if other == clip]
            clipped.update(zip(group, clip([gradients[number] for number in group])))
    return list(clipped.values())


publish(globals())
