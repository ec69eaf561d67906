"""The usual stacks of layers for pictures."""

from collections.abc import Sequence
from typing import Any

from teachflow.dialects.paddle.fluid.nets import for_each_convolution
from teachflow.dialects.paddle.v2._graph import Layer, all_or_none, new_name
from teachflow.dialects.paddle.v2._mixing import fc
from teachflow.dialects.paddle.v2._pictures import batch_norm, img_conv, img_pool
from teachflow.dialects.paddle.v2.activation import Activation, Linear, Relu, Softmax
from teachflow.dialects.paddle.v2.attr import Extra


def simple_img_conv_pool(
    input: Layer, filter_size: int, num_filters: int, pool_size: int, name: str | None = None,
    pool_type: Any = None, act: Activation | None = None, groups: int = 1, conv_stride: int = 1,
    conv_padding: int = 0, bias_attr: Any = None, num_channel: int | None = None,
    param_attr: Any = None, shared_bias: bool = True, conv_layer_attr: Any = None,
    pool_stride: int = 1, pool_padding: int = 0, pool_layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """A convolution, with ReLU unless told otherwise, and then the largest pixel of each window."""
    name = new_name(name, "conv_pool")
    window = groups, conv_stride, conv_padding, 1
    attrs = bias_attr, param_attr, shared_bias, conv_layer_attr
    with all_or_none():
        x = img_conv(
            input, filter_size, num_filters, f"{name}_conv", num_channel, act, *window, *attrs
        )
        pool = pool_type, pool_stride, pool_padding, pool_layer_attr
        return img_pool(x, pool_size, f"{name}_pool", None, *pool)


def img_conv_group(
    input: Layer, conv_num_filter: Sequence[int], pool_size: int, num_channels: int | None = None,
    conv_padding: Any = 1, conv_filter_size: Any = 3, conv_act: Any = None,
    conv_with_batchnorm: Any = False, conv_batchnorm_drop_rate: Any = 0, pool_stride: int = 1,
    pool_type: Any = None, param_attr: Any = None,
) -> Layer:  # fmt: skip
    """A block of VGG. A setting of the convolutions is one for all, or a list with one for each."""
    x, settings = input, for_each_convolution(
        conv_num_filter, conv_filter_size=conv_filter_size, conv_padding=conv_padding,
        conv_act=conv_act, conv_with_batchnorm=conv_with_batchnorm,
        conv_batchnorm_drop_rate=conv_batchnorm_drop_rate,
    )  # fmt: skip
    with all_or_none():
        for filters, size, padding, act, normalized, drop_rate in settings:
            channels, own = num_channels if x is input else None, Linear() if normalized else act
            x = img_conv(
                x, size, filters, None, channels, own, padding=padding, param_attr=param_attr
            )
            if normalized:
                x = batch_norm(x, act, layer_attr=Extra(drop_rate=drop_rate))
        return img_pool(x, pool_size, pool_type=pool_type, stride=pool_stride)


def vgg_16_network(input_image: Layer, num_channels: int, num_classes: int = 1000) -> Layer:
    x = img_conv_group(input_image, [64] * 2, 2, num_channels, pool_stride=2)
    for filters in [128] * 2, [256] * 3, [512] * 3, [512] * 3:
        x = img_conv_group(x, filters, 2, pool_stride=2)
    for _ in range(2):
        x = fc(x, 4096, Relu(), layer_attr=Extra(drop_rate=0.5))
    return fc(x, num_classes, Softmax())
