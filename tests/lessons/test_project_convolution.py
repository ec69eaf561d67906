"""The project on convolution, with the wrong answers that `test_hints.py` tries."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.notebook.checks import project_convolution as check
from teachflow.notebook.projects import convolution, step_through
from teachflow.notebook.projects.autodiff import Tensor, apply, backward, mean
from tests.lessons.projects import solutions_of

changed = solutions_of("project_convolution")
CROP = "p : p + height, p : p + width"
READ = "= x[:, :, i::stride, j::stride]"
COLUMNS = "windows.reshape(len(x), -1, down * across)"
MAPS = "maps.reshape(len(x), count, *output_size(x.shape, size, stride))"
SUM = "for_each_picture.sum(axis=0)"
BOTH = "x_gradient, filter_gradient(g, x, size, self.stride)"
SHARE = "(g / is_largest.sum(axis=2))"
LAYERS = "Conv2d flatten"

WRONG = {
    check.pad: [
        (changed("Pad", "[(0, 0), (0, 0), (p, p), (p, p)]", "p"), "Do not pad the batch"),
        (changed("Pad", "(p, p), (p, p)", "(0, p), (0, p)"), "both sides"),
        (changed("Pad", CROP, "p:-p, p:-p"), "`[0:-0]`"),
        (changed("Pad", CROP, ":height, :width"), "starts at `padding`"),
        (changed("Pad", CROP, ":, :"), "shape of its input"),
    ],
    check.im2col: [
        (changed("im2col", COLUMNS, COLUMNS + ".swapaxes(1, 2)"), "Make it a column"),
        (changed("im2col", COLUMNS, "windows.reshape(-1, down * across)"), "Keep the batch"),
        (changed("im2col", "windows[:, :, i, j] =", "windows[:, :, j, i] ="), "row by row"),
        (changed("im2col", "return windows.", "return windows.swapaxes(4, 5)."), "left to right"),
        (changed("im2col", "return windows.", "return np.moveaxis(windows, 1, 3)."), "channel 0"),
        (changed("im2col", READ, "= x[:, :, i:, j:]"), "r * stride"),
        (changed("im2col", "down, across))", "down, across), int)"), "became integers"),
    ],
    check.convolve: [
        (changed("convolve", MAPS, "maps"), "to (down, across)"),
        (changed("convolve", MAPS, MAPS[:-1] + "[::-1])"), "`down` comes before"),
        (changed("convolve", "return maps.", "return maps.swapaxes(1, 2)."), "a row for each"),
        (changed("convolve", "maps = filters", "stride = 1; maps = filters"), "argument `stride`"),
        (changed("convolve", "maps = filters", "maps = np.flip(filters, (2, 3))"), "Do not flip"),
        (changed("convolve", "@ im2col", "* im2col"), "your code fails"),
        (changed("convolve", READ, "= x[:, :, i:, j:]"), "uses stage 2"),
    ],
    check.filter_gradient: [
        (changed("filter_gradient", SUM, "for_each_picture.mean(axis=0)"), "already taken"),
        (changed("filter_gradient", SUM, "for_each_picture[0]"), "first picture's"),
        (changed("filter_gradient", SUM, "for_each_picture"), "Sum over the batch"),
        (changed("filter_gradient", ".reshape(count, -1, size, size)", ""), "shape of the filters"),
        (changed("filter_gradient", "= g.reshape(", "= np.ones_like(g).reshape("), "upstream"),
        (changed("filter_gradient", "columns.swapaxes(1, 2)", "columns.T"), "transposed columns"),
    ],
    check.col2im: [
        (changed("col2im", "+= windows", "= windows"), "`+=`"),
        (changed("col2im", "+= windows[:, :, i, j]", "+= windows[:, :, j, i]"), "slices of"),
        (changed("col2im", "x = np.zeros(shape)", "x = np.ones(shape)"), "slices of"),
    ],
    check.convolution: [
        (changed("Convolution", BOTH, "x_gradient"), "one gradient for each input"),
        (changed("Convolution", BOTH + "]", BOTH + "][::-1]"), "shape of its input"),
        (changed("Convolution", "(count, -1).T @", "(-1, count) @"), "transposed filter matrix"),
        (changed("Convolution", "x.shape, size, self.stride", "x.shape, size, 1"), "`self.stride`"),
        (changed("Convolution", "+= windows", "= windows"), "uses stage 5"),
    ],
    check.max_pool: [
        (changed("MaxPool", ".max(axis=2)", ".mean(axis=2)"), "the mean of each window"),
        (changed("MaxPool", ".max(axis=2)", ".max(axis=1)"), "each channel separately"),
        (changed("MaxPool", SHARE, "g"), "add up to 18"),
        (changed("MaxPool", SHARE, "(1 / is_largest.sum(axis=2))"), "upstream gradient"),
        (changed("MaxPool", "== out[", "<= out["), "Only the largest pixel"),
    ],
    check.conv2d: [
        (changed(LAYERS, "(inputs * size * size)", "inputs"), "inputs × size × size"),
        (changed(LAYERS, "(inputs * size", "(outputs * size"), "0.1, not 0.05"),
        (changed(LAYERS, "random.normal", "random.uniform"), "mean 0"),
        (changed(LAYERS, "(outputs, 1, 1)", "outputs"), "`bias` has the shape (32,)"),
        (changed(LAYERS, "np.zeros((outputs", "np.ones((outputs"), "starts as zeros"),
        (changed(LAYERS, "Parameter(np.zeros", "Tensor(np.zeros"), "does not find `bias`"),
        (changed(LAYERS, " + self.bias", ""), "Add the bias"),
        (changed(LAYERS, "padded, self.weight", "x, self.weight"), "Pad the pictures"),
        (changed(LAYERS, "padded, self.weight", "padded.data, self.weight"), "gradient of `x`"),
        (changed(LAYERS, "(len(x.data), -1)", "(-1,)"), "Keep the batch axis"),
        (changed(LAYERS, "reshape(x, (len", "np.reshape(x.data, (len"), "Return a Tensor"),
    ],
}


def test_pooling_may_give_the_gradient_to_the_first_of_equal_pixels():
    first = "; is_largest &= is_largest.cumsum(axis=2) == 1"
    answer = changed("MaxPool", "== out[:, :, None]", "== out[:, :, None]" + first)
    assert check.max_pool(*answer).outcome == "Correct"


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 1), (3, 2)])
def test_the_finished_layer_agrees_with_teachflow(stride, padding):
    np.random.seed(0)
    layer, x = convolution.Conv2d(2, 3, 3, stride, padding), Tensor(np.random.randn(2, 2, 7, 8))
    out = layer(x)
    backward(mean(out * out))

    def loss(x, weight):
        return (ops.conv2d(x, weight, stride=stride, padding=padding) ** 2).mean()

    arguments = flow.Tensor(x.data), flow.Tensor(layer.weight.data)
    for ours, theirs in zip([x, layer.weight], flow.grad(loss, (0, 1))(*arguments)):
        np.testing.assert_allclose(ours.grad, theirs.numpy(), atol=1e-6)


def test_the_stepper_finds_overlaps_that_are_not_added(capsys):
    [wrong] = changed("Convolution", "+= windows", "= windows")
    picture, filters = Tensor(np.ones((1, 1, 3, 3))), Tensor(np.ones((1, 1, 2, 2)))
    loss = mean(apply(wrong(1), picture, filters))
    backward(loss)
    step_through(loss)
    assert "picture[0, 0, 0, 1] the gradient 0.25, but" in capsys.readouterr().out
