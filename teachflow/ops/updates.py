"""The ops that give a weight its next value. Optimizers apply them, and kernels hold the maths."""

from typing import Any

from teachflow.core.autodiff import each
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec
from teachflow.ops.shapes import Shaped, identical, same
from teachflow_kernels import updates as kernels
from teachflow_widgets.translation import translatable


def _step_shapes(
    weight: Shaped, gradient: Shaped, rate: Shaped, *memory: Shaped, **attrs: Any
) -> list[Spec]:
    if rate.shape not in [(), (1,)] or rate.dtype != weight.dtype:
        raise ShapeError(
            f"the rate must be one {weight.dtype}, not {rate.dtype}{shape_text(rate.shape)}."
        )
    return [identical(weight, gradient), *map(same, memory)]


assign = Op("assign", kernels.assign, identical, each(None, lambda g, out, old, new: g), "{1}")
sgd = Op("sgd", kernels.sgd, _step_shapes, None, "{0} − {2} · {1}")
momentum = Op(
    "momentum",
    kernels.momentum,
    _step_shapes,
    None,
    translatable("{0} − {2} · (a step along the new {3})\n{momentum} · {3} + {1}"),
)
adam = Op(
    "adam",
    kernels.adam,
    _step_shapes,
    None,
    translatable(
        "{0} − {2} · sqrt(1 − {6}) / (1 − {5}) · new {3} / (sqrt(new {4}) + {epsilon})\n"
        "{beta1} · {3} + (1 − {beta1}) · {1}\n"
        "{beta2} · {4} + (1 − {beta2}) · {1}²\n"
        "{5} · {beta1}\n"
        "{6} · {beta2}"
    ),
)
adam_weight_decay = Op(
    "adam_weight_decay",
    kernels.adam_weight_decay,
    _step_shapes,
    None,
    translatable(
        "{0} − {2} · (new {3} / (sqrt(new {4}) + {epsilon}) + {decay} · {0})\n"
        "{beta1} · {3} + (1 − {beta1}) · {1}\n"
        "{beta2} · {4} + (1 − {beta2}) · {1}²"
    ),
)
adagrad = Op(
    "adagrad",
    kernels.adagrad,
    _step_shapes,
    None,
    translatable("{0} − {2} · {1} / (sqrt(new {3}) + {epsilon})\n{3} + {1}²"),
)
rmsprop = Op(
    "rmsprop",
    kernels.rmsprop,
    _step_shapes,
    None,
    translatable(
        "{0} − new {3}\n"
        "{momentum} · {3} + {2} · {1} / sqrt(new {4} − (new {5})² + {epsilon})\n"
        "{rho} · {4} + (1 − {rho}) · {1}²\n"
        "{rho} · {5} + (1 − {rho}) · {1} if centered, else 0"
    ),
)
