"""Layers that act differently with `is_test`, or in a Program from `clone(for_test=True)`."""

from typing import Any

from teachflow.core.errors import ShapeError, UsageError
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._program import in_test_mode
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.initializer import Constant
from teachflow.dialects.paddle.fluid.layers.pictures import channel_axis
from teachflow.dialects.paddle.fluid.param_attr import ParamAttr

__all__ = ["batch_norm", "dropout"]


def dropout(
    x: Variable,
    dropout_prob: float,
    is_test: bool = False,
    seed: int | None = None,
    name: str | None = None,
    dropout_implementation: str = "downgrade_in_infer",
) -> Variable:
    """Zero elements at random. With a `seed`, every run drops the same ones.

    Testing multiplies by 1 − dropout_prob, unless "upscale_in_train" has training divide by it.
    """
    return Builder("dropout", name).op(
        X=x,
        dropout_prob=float(dropout_prob) if isinstance(dropout_prob, int) else dropout_prob,
        is_test=is_test or in_test_mode(),
        fix_seed=seed is not None,
        seed=seed or 0,
        dropout_implementation=dropout_implementation,
    )


def batch_norm(
    input: Variable,
    act: str | None = None,
    is_test: bool = False,
    momentum: float | Variable = 0.9,
    epsilon: float = 1e-5,
    param_attr: Any = None,
    bias_attr: Any = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
) -> Variable:
    """Standardize each channel: by the batch in training, and by running averages in testing."""
    checked_variables("batch_norm", [input])
    if len(input.shape) < 2:
        raise ShapeError(f"batch_norm needs [batch, channels, ...], not {list(input.shape)}.")
    if param_attr is False or bias_attr is False:
        raise UsageError(
            "batch_norm always has a scale and a bias.", "Freeze one: ParamAttr(trainable=False)."
        )
    layer = Builder("batch_norm", name)
    shape, dtype = [input.shape[channel_axis(data_layout, len(input.shape))]], input.dtype
    scale = layer.parameter(param_attr, shape, dtype, Constant(1.0))
    bias = layer.parameter(bias_attr, shape, dtype, is_bias=True)
    mean, variance = (
        layer.parameter(ParamAttr(called, Constant(start), trainable=False), shape, dtype)
        for called, start in [(moving_mean_name, 0.0), (moving_variance_name, 1.0)]
    )
    kept: dict[str, Any] = (
        {"MomentumTensor": momentum}
        if isinstance(momentum, Variable)
        else {"momentum": float(momentum)}
    )
    outputs = layer.ops(
        into={"MeanOut": mean, "VarianceOut": variance, **({"Y": input} if in_place else {})},
        X=input,
        Scale=scale,
        Bias=bias,
        Mean=mean,
        Variance=variance,
        epsilon=float(epsilon),
        is_test=is_test,
        use_global_stats=use_global_stats,
        data_layout=data_layout,
        **kept,
    )
    return layer.activate(outputs["Y"][0], act)
