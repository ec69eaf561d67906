"""Fluid's operators that act differently in training and in testing: dropout and batch norm."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.table import stream_for, translates
from teachflow_kernels.dropout import RepeatingStream

_UPSCALES = {"downgrade_in_infer": False, "upscale_in_train": True}
_LARGEST_EPSILON = 0.0010001  # 0.001 is a little more once a file has stored it as a float32


@translates("dropout", row_wise=True)
def _dropout(
    X: Tensor,
    dropout_prob: float = 0.5,
    is_test: bool = False,
    fix_seed: bool = False,
    seed: int = 0,
    dropout_implementation: str = "downgrade_in_infer",
) -> dict[str, Any]:
    one_of("dropout_implementation", dropout_implementation, _UPSCALES)
    stream = RepeatingStream(seed) if fix_seed else stream_for(seed)
    upscale = _UPSCALES[dropout_implementation]
    return {"Out": ops.dropout(X, dropout_prob, not is_test, upscale, stream), "Mask": None}


@translates("batch_norm", row_wise=True)
def _batch_norm(
    X: Tensor,
    Scale: Tensor,
    Bias: Tensor,
    Mean: Tensor,
    Variance: Tensor,
    MomentumTensor: Tensor | None = None,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    is_test: bool = False,
    use_global_stats: bool = False,
    data_layout: str = "NCHW",
) -> dict[str, Any]:
    if not 0 <= epsilon <= _LARGEST_EPSILON:
        raise UsageError(f"batch_norm's epsilon is {epsilon}.", "Keep it between 0 and 0.001.")
    normalized = ops.batch_norm(
        *(X, Scale, Bias, Mean, Variance),
        training=not (is_test or use_global_stats),
        momentum=momentum if MomentumTensor is None else ops.cast(MomentumTensor, X.dtype),
        epsilon=epsilon,
        axis=-1 if data_layout == "NHWC" else 1,
    )
    return {
        "SavedMean": None,
        "SavedVariance": None,
        "Y": normalized.out,
        "MeanOut": normalized.running_mean,
        "VarianceOut": normalized.running_variance,
    }
