"""What the conformance cases leave out about the layers for classifiers and pictures.

Where a number is spelt out, it is real Paddle 1.8.5's, unless the test says that we differ.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.dialects.paddle import fluid
from teachflow.dialects.paddle.fluid import layers, nets
from teachflow.dialects.paddle.fluid.layers.learning_rate_scheduler import _decay_step_counter
from tests.support.refusals import refused

ONES = fluid.initializer.Constant(1.0)


def ones(*shape):
    return np.ones(shape, "float32")


def noise(*shape):
    return np.random.normal(size=shape).astype("float32")


def started(place=None):
    executor = fluid.Executor(place)
    executor.run(fluid.default_startup_program())
    return executor


def run(build, *arrays):
    flow.reset()
    inputs = [fluid.data(f"x{i}", [None, *a.shape[1:]], a.dtype) for i, a in enumerate(arrays)]
    out = build(*inputs)
    return started().run(feed={x.name: a for x, a in zip(inputs, arrays)}, fetch_list=out)


@pytest.mark.parametrize(
    "layer",
    [
        lambda x, layout: layers.conv2d(
            x, 2, 3, 2, [1, 0, 2, 1], bias_attr=ONES, data_format=layout
        ),
        lambda x, layout: layers.conv2d_transpose(x, 2, output_size=9, data_format=layout),
        lambda x, layout: layers.pool2d(x, [2, 3], "avg", 2, "SAME", data_format=layout),
        lambda x, layout: layers.batch_norm(x, data_layout=layout),
    ],
)
def test_the_channels_may_come_last(layer):
    x = noise(2, 3, 5, 6)
    [first] = run(lambda x: layer(x, "NCHW"), x)
    [last] = run(lambda x: layer(x, "NHWC"), x.transpose(0, 2, 3, 1))
    assert_allclose(last, first.transpose(0, 2, 3, 1), atol=1e-5)


@pytest.mark.parametrize("padding", [[1, 0, 0, 2], [[0, 0], [0, 0], [1, 0], [0, 2]]])
def test_each_side_may_have_its_own_padding(padding):
    [out] = run(
        lambda x: layers.conv2d(x, 1, 1, padding=padding, param_attr=ONES), ones(1, 1, 1, 1)
    )
    assert_array_equal(out[0, 0], [[0, 0, 0], [1, 0, 0]])


def test_a_picture_of_one_pixel_can_still_be_halved():
    x = noise(2, 3, 1, 1)
    assert_array_equal(run(lambda x: layers.pool2d(x, 2, "avg", 2), x)[0], x)


def test_same_padding_drops_the_dilation_and_says_so():
    def build(x):
        return layers.conv2d(x, 1, 2, padding="SAME", dilation=2, param_attr=ONES)

    with pytest.warns(UserWarning, match="ignores the dilation"):
        [out] = run(build, ones(1, 1, 4, 4))
    assert_array_equal(out[0, 0, :, 0], [4, 4, 4, 2])


@pytest.mark.parametrize(
    ("settings", "first_row"),
    [({"padding": "SAME"}, [1, 1, 2, 1]), ({"output_size": 6}, [1, 1, 2, 1, 1, 0])],
)
def test_the_size_of_a_transposed_convolution(settings, first_row):
    def build(x):
        return layers.conv2d_transpose(x, 1, filter_size=3, stride=2, param_attr=ONES, **settings)

    assert_array_equal(run(build, ones(1, 1, 2, 2))[0][0, 0, 0], first_row)


def test_a_confident_mistake_costs_at_most_64():
    def build(x, label):
        fused = layers.softmax_with_cross_entropy(x, label)
        return fused, layers.cross_entropy(layers.softmax(x), label)

    assert_allclose(np.ravel(run(build, np.float32([[0, 1000]]), np.int64([[0]]))), 64, rtol=1e-6)


def test_classes_may_lie_along_another_axis():
    def build(x, label):
        return layers.softmax_with_cross_entropy(x, label, axis=1, return_softmax=True)

    x, label = noise(2, 3, 4), np.random.randint(3, size=(2, 1, 4))
    loss, softmax = run(build, x, label)
    assert_allclose(softmax, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)
    assert_allclose(loss, -np.log(np.take_along_axis(softmax, label, 1)), rtol=1e-5)


def test_an_ignored_sample_gets_no_gradient_unlike_in_real_fluid():
    def build(x, label):
        x.stop_gradient = False
        return fluid.gradients(layers.softmax_with_cross_entropy(x, label, ignore_index=1), x)

    assert_allclose(run(build, ones(2, 2), np.int64([[0], [1]]))[0], [[-0.5, 0.5], [0, 0]])


def test_a_normalized_sigmoid_loss_divides_by_the_elements_that_count():
    def build(x, label):
        return layers.sigmoid_cross_entropy_with_logits(x, label, ignore_index=-1, normalize=True)

    [loss] = run(build, 0 * ones(1, 3), np.float32([[1, -1, 0]]))
    assert_allclose(loss, np.log(2) * np.array([[0.5, 0, 0.5]]), rtol=1e-6)


def test_accuracy_can_hand_out_its_counts():
    def build(x, label):
        correct, total = layers.create_tensor("int32"), layers.create_tensor("int32")
        return layers.accuracy(x, label, 1, correct, total), correct, total

    assert run(build, np.float32([[0, 1]] * 4), np.int64([[1], [1], [0], [1]])) == [0.75, 3, 4]


def test_k_may_be_fed():
    values, positions = run(layers.topk, np.float32([[1, 3, 2]]), np.int32([[2]]))
    assert (values.tolist(), positions.tolist()) == ([[3, 2]], [[1, 2]])


def test_only_a_seed_of_its_own_makes_dropout_drop_the_same_elements():
    fluid.default_main_program().random_seed = 5
    x = fluid.data("x", [100])
    outputs = [layers.dropout(x, 0.5, seed=1), layers.dropout(x, 0.5)]
    first, second = (started().run(feed={"x": ones(100)}, fetch_list=outputs) for _ in range(2))
    assert [np.array_equal(a, b) for a, b in zip(first, second)] == [True, False]


def test_dropout_inside_a_dygraph_layer_follows_eval():
    class Net(fluid.dygraph.Layer):
        def forward(self, x):
            return layers.dropout(x, 0.25)

    with fluid.dygraph.guard():
        net = Net()
        net.eval()
        assert_array_equal(net(fluid.dygraph.to_variable(ones(9))).numpy(), 0.75)


def test_batch_norm_takes_its_momentum_from_a_variable():
    momentum = _decay_step_counter() / 2
    layers.batch_norm(fluid.data("x", [None, 1]), momentum=momentum, moving_mean_name="mean")
    executor = started()
    means = [executor.run(feed={"x": n * ones(2, 1)}, fetch_list="mean")[0] for n in (4, 8)]
    assert means == [4, 6]


def test_batch_norm_passes_sequences_on_but_not_to_its_statistics():
    out = layers.batch_norm(fluid.data("x", [None, 2], lod_level=1), moving_mean_name="mean")
    assert (out.lod_level, out.block.var("mean").lod_level) == (1, 0)


def test_a_small_vgg_learns_the_same_on_every_place(place):
    def losses(place):
        flow.reset()
        x, label = fluid.data("x", [None, 1, 4, 4]), fluid.data("label", [None, 1], "int64")
        x = nets.img_conv_group(x, [2, 2], 2, conv_act="tanh", conv_with_batchnorm=[True, False])
        loss = layers.mean(layers.cross_entropy(layers.fc(x, 2, act="softmax"), label))
        fluid.optimizer.SGD(0.1).minimize(loss)
        feed = {"x": noise(4, 1, 4, 4), "label": np.int64([[0], [1], [1], [0]])}
        started()
        return [fluid.Executor(place).run(feed=feed, fetch_list=loss)[0] for _ in range(20)]

    on_cpu = losses(fluid.CPUPlace())
    assert on_cpu[-1] < on_cpu[0] / 2
    assert_allclose(losses(place), on_cpu, rtol=1e-3)


PICTURE_MISTAKES = {
    "no layout 'CHW'": lambda x: layers.conv2d(x, 1, 1, data_format="CHW"),
    "do not split into 2 groups": lambda x: layers.conv2d(x, 3, 1, groups=2),
    "filter_size is 2.5": lambda x: layers.conv2d(x, 1, 2.5),
    "does not fit a height of 4": lambda x: layers.conv2d(x, 1, 5),
    "with 4 axes": lambda x: layers.conv2d(layers.flatten(x), 1, 1),
    "needs a Variable": lambda x: layers.conv2d(ones(1, 1, 4, 4), 1, 1),
    "number of channels": lambda x: layers.conv2d(fluid.data("y", [1, None, 4, 4]), 1, 1),
    "Only the height and the width": lambda x: layers.conv2d(x, 1, 1, padding=[[1, 1]] * 4),
    "how large its filters are": lambda x: layers.conv2d_transpose(x, 1),
    "Ask for [6, 6]": lambda x: layers.conv2d_transpose(x, 1, output_size=7, filter_size=3),
    "has no window": lambda x: layers.pool2d(x),
    "no pool_type 'mean'": lambda x: layers.pool2d(x, 2, "mean"),
    "'VALID' forbids": lambda x: layers.pool2d(x, 2, pool_padding="VALID", ceil_mode=True),
    "between 0 and 0.001": lambda x: layers.batch_norm(x, epsilon=0.01),
    "always has a scale and a bias": lambda x: layers.batch_norm(x, bias_attr=False),
    "no dropout_implementation": lambda x: layers.dropout(x, 0.5, dropout_implementation="up"),
    "has 3 values": lambda x: nets.img_conv_group(x, [2, 2], 2, conv_padding=[1, 1, 1]),
    "such as [64, 64]": lambda x: nets.img_conv_group(x, 2, 2),
}
LABEL_MISTAKES = {
    "must be class numbers, int64, not float32": lambda x, ids: layers.cross_entropy(x, x),
    "needs floats": lambda x, ids: layers.cross_entropy(x, ids, soft_label=True),
    "does not support ignore_index": lambda x, ids: layers.cross_entropy(x, x, True, 0),
    "shape [None, 1]": lambda x, ids: layers.accuracy(x, ids[:, 0]),
    "fluid.embedding takes any shape": lambda x, ids: layers.embedding(ids, [5, 2]),
    "fluid.one_hot takes any shape": lambda x, ids: layers.one_hot(ids, 5),
    "number of words": lambda x, ids: fluid.embedding(ids, 5),
    "table has 5 rows": lambda x, ids: fluid.embedding(ids, [5, 2], padding_idx=5),
    "is_distributed": lambda x, ids: fluid.embedding(ids, [5, 2], is_distributed=True),
    "not a Variable": lambda x, ids: fluid.one_hot(ids, ids),
    "same width": lambda x, ids: layers.cos_sim(x, x[:, :1]),
}


@pytest.mark.parametrize("words", PICTURE_MISTAKES)
def test_a_mistake_with_pictures_is_explained(words):
    with refused(words):
        PICTURE_MISTAKES[words](fluid.data("x", [None, 2, 4, 4]))


@pytest.mark.parametrize("words", LABEL_MISTAKES)
def test_a_mistake_with_labels_is_explained(words):
    with refused(words):
        LABEL_MISTAKES[words](fluid.data("x", [None, 3]), fluid.data("ids", [None, 3], "int64"))


def test_a_label_out_of_range_is_named_with_its_variable():
    with refused("from 0 to 2, but got 3", "x1 int64[1, 1]"):
        run(layers.cross_entropy, ones(1, 3), np.int64([[3]]))


def test_the_stepper_shows_a_loss_as_one_formula():
    with flow.record() as recording:
        run(layers.cross_entropy, ones(1, 3), np.int64([[2]]))
    assert [event.formula for event in recording.events] == ["out = −log(x0[x1])"]
