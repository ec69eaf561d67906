"""Models that use every operator of the table, to pass between teachflow and real Paddle 1.8.5.

    teachflow run exchange.py save FOLDER  &&  REAL_PYTHON exchange.py check FOLDER
    REAL_PYTHON exchange.py save FOLDER  &&  teachflow run exchange.py check FOLDER

`from_paddle/` is what the real one saved. This file must therefore also run on Python 3.7.
"""

import os
import sys
import traceback

import numpy as np
import paddle.fluid as fluid
from paddle.fluid import layers

PLACE = fluid.CPUPlace()
LENGTHS = [[2, 1, 3]]


def floats(*shape):
    return np.random.RandomState(sum(shape)).uniform(-1, 1, shape).astype("float32")


FEED = {
    "x": floats(4, 6),
    "y": floats(6, 4).T.copy(),
    "label": np.array([[0], [5], [2], [2]], "int64"),
    "image": floats(2, 4, 6, 6),
    "words": fluid.create_lod_tensor(np.array([[1], [0], [3], [4], [2], [1]]), LENGTHS, PLACE),
}


def arithmetic(x, y, image, **others):
    size, whole = layers.abs(x) + 0.5, layers.cast(x * 9, "int32")
    divisor, more, positive = layers.cast(size * 4, "int32"), x > y, x > 0
    unary = "ceil cos exp floor relu sigmoid sign sin square tanh mean".split()  # noqa: SIM905
    return [
        *(getattr(layers, name)(x) for name in unary),
        *(x + y, x - y, x * y, x / size, size**y, whole % divisor, whole // divisor),
        x % (y / 2),
        *(layers.elementwise_max(x, y), layers.elementwise_min(x, y)),
        layers.elementwise_add(x, layers.reduce_sum(y, 1), axis=0),
        *(x < y, x <= y, x >= y, whole == divisor, whole != divisor, layers.logical_not(more)),
        *(f(more, positive) for f in (layers.logical_and, layers.logical_or, layers.logical_xor)),
        *(layers.log(size), layers.sqrt(size), layers.pow(size, 3), layers.clip(x, 0, 1)),
        *(layers.leaky_relu(x, 0.3), layers.relu6(x * 9, 5), layers.sums([x, y, x])),
        layers.scale(x, 2, 1, bias_after_scale=False),
        layers.increment(layers.reduce_mean(x), 2, in_place=False),
        *(layers.reduce_max(image, [0, -1]), layers.reduce_min(x, -1, keep_dim=True)),
        *(layers.argmax(x, 1), layers.argmin(x, -1)),
        *(layers.fc([x, y], 3), layers.matmul(x, y, transpose_y=True, alpha=2)),
    ]


def tensors(x, y, label, image, **others):
    return [
        layers.fill_constant([2], "int64", 2**40),
        layers.fill_constant_batch_size_like(x, [-1, 2], "float32", 3),
        *(layers.zeros_like(x), layers.ones_like(x), layers.assign(x), layers.shape(image)),
        *(layers.assign(floats(2, 3)), layers.assign(np.arange(3, dtype="int32"))),
        # The two draw different random numbers, so only what surely holds is compared.
        *(layers.uniform_random([3], min=2, max=3) > 1, layers.gaussian_random([3], 9, 1) > 0),
        *(layers.reshape(image, [0, -1, 3]), layers.flatten(image, 2)),
        layers.transpose(image, [0, 2, 3, 1]),
        *(layers.squeeze(label, [1]), layers.unsqueeze(x, [1])),
        *(layers.concat([x, y], 1), layers.stack([x, y], 1)),
        *(layers.split(x, 2, 1)[1], *layers.split(x, [1, -1, 2], 1)),
        *(x[1:3, 2], x[:, 1:5], x[:, ::-1], layers.gather(image, layers.argmax(x[:, :2], 1))),
    ]


def classification(x, y, label, **others):
    guess, soft = layers.softmax(x), layers.softmax(y, axis=0)
    return [
        *(layers.cross_entropy(guess, label), layers.cross_entropy(guess, soft, soft_label=True)),
        layers.cross_entropy(guess, label, ignore_index=2),
        *layers.softmax_with_cross_entropy(x, label, return_softmax=True),
        layers.sigmoid_cross_entropy_with_logits(x, soft),
        *(layers.cos_sim(x, y), *layers.topk(x, 2), layers.accuracy(guess, label, k=3)),
        *(layers.one_hot(label, 6), fluid.one_hot(label, 7), layers.square_error_cost(x, y)),
        layers.embedding(label, [6, 3], is_sparse=True, padding_idx=2),
        fluid.embedding(label, [6, 3]),
    ]


def pictures(image, **others):
    return [
        layers.conv2d(image, 2, 3, stride=2, padding=1, act="relu"),
        layers.conv2d(image, 2, [3, 2], padding="SAME", groups=2),
        layers.conv2d(image, 4, 2, dilation=2, groups=4, use_cudnn=False),
        layers.conv2d(image, 2, 3, data_format="NHWC"),
        layers.conv2d_transpose(image, 2, filter_size=3, stride=2, output_size=[14, 14]),
        layers.conv2d_transpose(image, 4, filter_size=2, groups=4, use_cudnn=False),
        layers.pool2d(image, 3, "max", 2, ceil_mode=True),
        layers.pool2d(image, 3, "avg", 2, 1, exclusive=False),
        layers.pool2d(image, pool_type="avg", global_pooling=True),
        layers.batch_norm(image, epsilon=0.001),
        layers.dropout(image, 0.3),
        layers.dropout(image, 0.3, seed=1, dropout_implementation="upscale_in_train"),
    ]


def sequences(words, **others):
    vectors = layers.embedding(words, [5, 12])
    return [
        *(layers.sequence_pool(vectors, kind) for kind in ("average", "sqrt", "max", "last")),
        layers.sequence_softmax(layers.fc(vectors, 1)),
        layers.sequence_conv(vectors, 2, 3, act="tanh"),
        *layers.dynamic_lstm(vectors, 12),
        layers.dynamic_lstm(vectors, 12, use_peepholes=False, is_reverse=True)[0],
        layers.dynamic_gru(vectors, 4),
        layers.dynamic_gru(vectors, 4, is_reverse=True, origin_mode=True),
    ]


def rarer(x, y, label, image, words):
    unary = "elu gelu hard_sigmoid hard_swish softplus softsign swish cumsum".split()  # noqa: SIM905
    column, count, found = layers.sigmoid(x[:, :1]), layers.shape(x)[0], layers.where(x > 0)
    vectors = layers.embedding(words, [5, 5])
    padded, lengths = layers.sequence_pad(vectors, layers.zeros([1], "float32"))
    return [
        *(getattr(layers, name)(x) for name in unary),
        *(layers.reduce_prod(x, 1), layers.reduce_all(x > 0, 1), layers.reduce_any(x > 0)),
        *(layers.argsort(x)[1], layers.gather_nd(x, found), layers.unstack(x, 1)[2]),
        *(layers.expand(x, [2, count]), layers.pad(x, [0, 1, 2, 0]), layers.reverse(x, 1)),
        *(layers.range(1, count, 1, "int32"), layers.sequence_mask(label, count)),
        *(layers.log_loss(column, column), layers.smooth_l1(x, y), layers.label_smooth(x)),
        *(layers.l2_normalize(x, 1), layers.layer_norm(image), layers.instance_norm(image)),
        *(layers.lrn(image), layers.prelu(image, "channel"), layers.pad2d(image, [1, 0, 2, 1])),
        *(layers.resize_nearest(image, scale=0.5), layers.resize_bilinear(image, [2, 7])),
        *(layers.adaptive_pool2d(image, 4, "avg"), layers.gru_unit(x, y[:, :2], 6)[0]),
        *(layers.sequence_unpad(padded, lengths), layers.sequence_reverse(vectors)),
        layers.sequence_expand_as(layers.sequence_last_step(vectors), vectors),
    ]


FAMILIES = (arithmetic, tensors, classification, pictures, sequences, rarer)


def run(program, names, targets):
    feed = {name: FEED[name] for name in names}
    results = fluid.Executor(PLACE).run(program, feed, targets, return_numpy=False)
    return [np.array(result) for result in results]


def save_model(folder):
    inputs = {
        name: fluid.data(name, [None, *value.shape[1:]], value.dtype.name)
        for name, value in FEED.items()
        if name != "words"
    }
    inputs["words"] = fluid.data("words", [None, 1], "int64", lod_level=1)
    targets = [target for family in FAMILIES for target in family(**inputs)]
    # Real Paddle cannot save a target of booleans: its last operator, `scale`, refuses them.
    boolean = fluid.core.VarDesc.VarType.BOOL
    targets = [layers.cast(t, "int32") if t.dtype == boolean else t for t in targets]
    program, exe = fluid.default_main_program(), fluid.Executor(PLACE)
    exe.run(fluid.default_startup_program())
    for parameter in program.all_parameters():  # no bias stays 0, and no variance goes below it
        tensor = fluid.global_scope().find_var(parameter.name).get_tensor()
        tensor.set(floats(*parameter.shape) / 2 + (not parameter.trainable), PLACE)
    expected = run(program.clone(for_test=True), FEED, targets)
    fluid.io.save_inference_model(folder, list(FEED), targets, exe, params_filename="params")
    np.savez_compressed(os.path.join(folder, "expected.npz"), *expected)


def check_model(folder):
    exe = fluid.Executor(PLACE)
    program, names, targets = fluid.io.load_inference_model(folder, exe, params_filename="params")
    with np.load(os.path.join(folder, "expected.npz")) as expected:
        assert len(targets) == len(expected)
        for number, result in enumerate(run(program, names, targets)):
            wanted, message = expected[f"arr_{number}"], f"target {number}"
            assert (result.shape, result.dtype) == (wanted.shape, wanted.dtype), message
            np.testing.assert_allclose(result, wanted, 1e-4, 1e-5, err_msg=message)
    return program


def learner():
    model = fluid.dygraph.Linear(6, 2)
    model.set_dict({"weight": floats(6, 2), "bias": floats(2)})
    return model, fluid.optimizer.Adam(layers.noam_decay(4, 4), parameter_list=model.parameters())


def train(model, optimizer):
    for _ in range(3):
        loss = layers.mean(layers.square(model(fluid.dygraph.to_variable(FEED["x"]))))
        loss.backward()
        optimizer.minimize(loss)
        model.clear_gradients()
    return model.weight.numpy()


def save_dygraph(folder):
    with fluid.dygraph.guard(PLACE):
        model, optimizer = learner()
        train(model, optimizer)
        fluid.save_dygraph(model.state_dict(), os.path.join(folder, "linear"))
        fluid.save_dygraph(optimizer.state_dict(), os.path.join(folder, "linear"))
        np.save(os.path.join(folder, "trained_on.npy"), train(model, optimizer))


def check_dygraph(folder):
    with fluid.dygraph.guard(PLACE):
        model, optimizer = learner()
        model_state, optimizer_state = fluid.load_dygraph(os.path.join(folder, "linear"))
        model.set_dict(model_state)
        optimizer.set_dict(optimizer_state)
        expected = np.load(os.path.join(folder, "trained_on.npy"))
        np.testing.assert_allclose(train(model, optimizer), expected, 1e-4, 1e-5)


if __name__ == "__main__":
    traceback.format_stack = list  # or real Paddle stores its author's paths with each operator
    actions = {"save": (save_model, save_dygraph), "check": (check_model, check_dygraph)}
    for action in actions[sys.argv[1]]:
        action(sys.argv[2])
        print(action.__name__, "passed")
