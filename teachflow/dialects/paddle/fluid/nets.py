"""Small stacks of layers that tutorials use as building blocks."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.pictures import conv2d, pool2d
from teachflow.dialects.paddle.fluid.layers.sequences import sequence_conv, sequence_pool
from teachflow.dialects.paddle.fluid.layers.training_modes import batch_norm, dropout

__all__ = ["img_conv_group", "sequence_conv_pool", "simple_img_conv_pool"]


def simple_img_conv_pool(
    input: Variable,
    num_filters: int,
    filter_size: Any,
    pool_size: Any,
    pool_stride: Any,
    pool_padding: Any = 0,
    pool_type: str = "max",
    global_pooling: bool = False,
    conv_stride: Any = 1,
    conv_padding: Any = 0,
    conv_dilation: Any = 1,
    conv_groups: int = 1,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    use_cudnn: bool = True,
) -> Variable:
    """A convolution, then pooling."""
    window = filter_size, conv_stride, conv_padding, conv_dilation, conv_groups
    features = conv2d(input, num_filters, *window, param_attr, bias_attr, use_cudnn, act)
    return pool2d(features, pool_size, pool_type, pool_stride, pool_padding, global_pooling)


def img_conv_group(
    input: Variable,
    conv_num_filter: Sequence[int],
    pool_size: Any,
    conv_padding: Any = 1,
    conv_filter_size: Any = 3,
    conv_act: str | None = None,
    param_attr: Any = None,
    conv_with_batchnorm: Any = False,
    conv_batchnorm_drop_rate: Any = 0.0,
    pool_stride: Any = 1,
    pool_type: str = "max",
    use_cudnn: bool = True,
) -> Variable:
    """A block of VGG: several convolutions, perhaps with batch norm and dropout, then pooling.

    A setting of the convolutions is one value for all of them, or a list with one for each.
    """
    x, settings = input, for_each_convolution(
        conv_num_filter, conv_filter_size=conv_filter_size, conv_padding=conv_padding,
        param_attr=param_attr, conv_with_batchnorm=conv_with_batchnorm,
        conv_batchnorm_drop_rate=conv_batchnorm_drop_rate,
    )  # fmt: skip
    for filters, size, padding, attr, normalized, drop_rate in settings:
        act = None if normalized else conv_act
        x = conv2d(x, filters, size, padding=padding, param_attr=attr, act=act)
        if normalized:
            x = batch_norm(x, act=conv_act)
            x = dropout(x, drop_rate) if drop_rate else x
    return pool2d(x, pool_size, pool_type, pool_stride)


def sequence_conv_pool(
    input: Variable,
    num_filters: int,
    filter_size: int,
    param_attr: Any = None,
    act: str | None = "sigmoid",
    pool_type: str = "max",
    bias_attr: Any = None,
) -> Variable:
    """A convolution along each sentence, then pooling to one row for each."""
    features = sequence_conv(
        input, num_filters, filter_size, bias_attr=bias_attr, param_attr=param_attr, act=act
    )
    return sequence_pool(features, pool_type)


def for_each_convolution(filters: Any, **settings: Any) -> list[tuple[Any, ...]]:
    """Each convolution's number of filters, and then its own value of each setting."""
    if not isinstance(filters, list | tuple):
        raise UsageError(
            f"conv_num_filter is {filters!r:.40}.",
            "Give a list with a number for each convolution, such as [64, 64].",
        )
    columns, count = [filters], len(filters)
    for name, setting in settings.items():
        columns.append(setting if isinstance(setting, list | tuple) else [setting] * count)
        if len(columns[-1]) != count:
            raise UsageError(
                f"There are {count} convolutions, but {name} has {len(setting)} values.",
                "Give one value for each, or a single one without a list.",
            )
    return list(zip(*columns))


publish(globals())
