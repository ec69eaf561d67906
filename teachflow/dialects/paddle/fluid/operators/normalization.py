"""Fluid's operators that rescale each sample by its own numbers."""

from typing import Any

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.table import translates
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.normalization import local_response_norm
from teachflow.ops.windows import check_pictures


@translates("layer_norm", row_wise=True)
def _layer_norm(
    X: Tensor, Scale: Tensor | None = None, Bias: Tensor | None = None, epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> dict[str, Any]:  # fmt: skip
    scale, bias = (w if w is None else w.reshape(X.shape[begin_norm_axis:]) for w in (Scale, Bias))
    out = ops.layer_norm(X, scale, bias, begin_norm_axis, epsilon)
    return {"Y": out, "Mean": None, "Variance": None}


@translates("instance_norm", row_wise=True)
def _instance_norm(
    X: Tensor, Scale: Tensor | None = None, Bias: Tensor | None = None, epsilon: float = 1e-5
) -> dict[str, Any]:
    scale, bias = (w if w is None else w.reshape(-1, *[1] * (X.ndim - 2)) for w in (Scale, Bias))
    return {
        "Y": ops.layer_norm(X, scale, bias, 2, epsilon),
        "SavedMean": None,
        "SavedVariance": None,
    }


@translates("lrn", row_wise=True)
def _lrn(
    X: Tensor, n: int = 5, k: float = 2.0, alpha: float = 1e-4, beta: float = 0.75,
    data_format: str = "NCHW",
) -> dict[str, Any]:  # fmt: skip
    refuse_unless_default("lrn", data_format=(data_format.replace("AnyLayout", "NCHW"), "NCHW"))
    check_pictures(X)
    return {"Out": local_response_norm(X, n, alpha, beta, k), "MidOut": None}


@translates("norm")
def _norm(X: Tensor, axis: int, epsilon: float = 1e-10) -> dict[str, Any]:
    return {"Out": X / ops.sqrt(ops.sum(X * X, axis, keepdims=True) + epsilon), "Norm": None}
