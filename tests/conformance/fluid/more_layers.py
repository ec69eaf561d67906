"""Less common layers, with their gradients and in saved models; dygraph's; and metrics."""

import contextlib

import numpy as np
import paddle.fluid as fluid
from paddle.fluid import dygraph, layers

PLACE = fluid.CPUPlace()


@contextlib.contextmanager
def isolated():
    with fluid.program_guard(fluid.Program(), fluid.Program()):
        with fluid.scope_guard(fluid.Scope()), fluid.unique_name.guard():
            yield


def values(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


def integers(limit, *shape, seed=0):
    return np.random.RandomState(seed).randint(limit, size=shape).astype("int64")


def start():
    """Run the startup program, then give every parameter fixed values."""
    exe = fluid.Executor(PLACE)
    exe.run(fluid.default_startup_program())
    found = sorted(fluid.default_main_program().all_parameters(), key=lambda p: p.name)
    for seed, p in enumerate(found, 31):
        fluid.global_scope().find_var(p.name).get_tensor().set(values(*p.shape, seed=seed), PLACE)
    return exe


def ragged(array, lengths):
    return fluid.create_lod_tensor(array, [lengths], PLACE)


def plain(results):
    return [[np.array(x), x.lod()] for x in results]


def pictures(*functions):
    """For each function of a batch of pictures, its result and a gradient through it."""
    feed, found = {"x": 3 * values(2, 3, 4, 5)}, []
    for function in functions:
        with fluid.program_guard(fluid.Program()):
            x = fluid.data("x", [None, 3, 4, 5])
            x.stop_gradient = False
            y = function(x)
            exe = start()
            fluid.io.save_inference_model("model", ["x"], [y], exe)
            [gradient] = fluid.gradients(layers.reduce_sum(layers.sin(y)), x)
            result, slopes = exe.run(feed=feed, fetch_list=[y, gradient])
            program, _, targets = fluid.io.load_inference_model("model", exe)
            assert np.allclose(exe.run(program, feed, targets)[0], result, atol=1e-6)
            found.append([list(result.shape), result.ravel()[::7], slopes.ravel()[::7]])
    return found


def case_activations():
    return pictures(
        layers.softplus,
        layers.softsign,
        layers.gelu,
        layers.hard_swish,
        lambda x: layers.elu(x, 0.5),
        layers.swish,
        lambda x: layers.hard_sigmoid(x, 0.3),
        lambda x: layers.fc(x, 4, act="swish"),
        *[lambda x, mode=mode: layers.prelu(x, mode) for mode in ("all", "channel", "element")],
    )


def case_normalizations():
    return pictures(
        layers.instance_norm,
        lambda x: layers.layer_norm(x, act="tanh"),
        lambda x: layers.layer_norm(x, shift=False, begin_norm_axis=3),
        lambda x: layers.lrn(x, 3, 2.0, 0.1),
        lambda x: layers.l2_normalize(x, 1),
    )


def case_padding_and_copies():
    return pictures(
        lambda x: layers.pad2d(x, [1, 0, 2, 3], pad_value=0.5),
        lambda x: layers.pad2d(x, [0, 2, 1, 1], "edge", data_format="NHWC"),
        lambda x: layers.pad(x, [0, 0, 1, 2, 0, 1, 3, 0], 2.0),
        lambda x: layers.expand(x, [2, 1, 3, 1]),
        lambda x: layers.expand(x, [1, layers.shape(x)[0], 1, 2]),
        lambda x: layers.concat(layers.unstack(x, 1)[::-1], 2),
        lambda x: layers.tensor.reverse(x, [1, 3]),
    )


def case_resizing():
    return pictures(
        lambda x: layers.resize_nearest(x, scale=2),
        lambda x: layers.resize_nearest(x, [3, 7], align_corners=False),
        lambda x: layers.resize_bilinear(x, [7, 3]),
        lambda x: layers.interpolate(x, scale=1.5, align_corners=False),
        lambda x: layers.image_resize(x, [6, 9], align_corners=False, align_mode=0),
        lambda x: layers.adaptive_pool2d(x, [3, 2], "avg"),
    )


def case_losses_and_totals():
    def rows(x):
        return layers.reshape(x, [-1, 20])

    def column(x):
        return layers.sigmoid(layers.reshape(x, [-1, 1]))

    def fixed(x):
        copy = x * 1
        copy.stop_gradient = True
        return copy

    return pictures(
        lambda x: layers.smooth_l1(rows(x), fixed(layers.cos(rows(x))), sigma=2.0),
        lambda x: layers.log_loss(column(x), fixed(column(x * x))),
        lambda x: layers.mse_loss(x, layers.cos(x)),
        lambda x: layers.label_smooth(fixed(rows(x)), epsilon=0.2) * rows(x),
        lambda x: layers.reduce_prod(x * 0.5, 1),
        lambda x: layers.cumsum(x, 1),
        lambda x: layers.cumsum(x, exclusive=True, reverse=True),
    )


def case_positions():
    x, lengths = fluid.data("x", [None, 1, 3, 4]), fluid.data("lengths", [None], "int64")
    found, count = layers.where(x > 0.5), layers.shape(x)[3]
    fetches = [found, layers.gather_nd(x, found), layers.reduce_all(x > 0, 2), layers.reduce_any(x > 0.9)]
    fetches += [layers.range(1, count, 2, "int32"), layers.adaptive_pool2d(x, [2, 3]), layers.sequence_mask(lengths)]
    fetches += [layers.sequence_mask(lengths, 2, "float32"), layers.sequence_mask(lengths, count, "bool")]
    fetches += layers.argsort(x, 2, descending=True)
    return start().run(feed={"x": values(1, 1, 3, 4), "lengths": np.array([3, 0, 1])}, fetch_list=fetches)


def case_sequences_laid_out_anew():
    x, filler = fluid.data("x", [None, 2], lod_level=1), layers.fill_constant([1], "float32", 9)
    (padded, lengths), (wider, _) = layers.sequence_pad(x, filler), layers.sequence_pad(x, filler, 4)
    fetches = [padded, lengths, wider, layers.sequence_unpad(wider, lengths), layers.sequence_reverse(x)]
    fetches += [layers.sequence_expand_as(layers.sequence_first_step(x), x)]
    return plain(start().run(feed={"x": ragged(values(6, 2), [2, 3, 1])}, fetch_list=fetches, return_numpy=False))


def refuses_padding_that_cuts_a_sequence():
    padded, _ = layers.sequence_pad(fluid.data("x", [None, 2], lod_level=1), layers.zeros([1], "float32"), 2)
    start().run(feed={"x": ragged(values(4, 2), [3, 1])}, fetch_list=[padded])


def case_gru_unit():
    x, state = fluid.data("x", [None, 6]), fluid.data("state", [None, 2])
    results = layers.gru_unit(x, state, 6) + layers.gru_unit(x, state, 6, origin_mode=True)
    fluid.optimizer.SGD(1.0).minimize(layers.mean(results[0] * results[3]))
    exe = start()
    return [exe.run(feed={"x": values(3, 6), "state": values(3, 2, seed=1)}, fetch_list=results) for _ in range(2)]


def case_warm_up():
    rate, exe = layers.linear_lr_warmup(layers.exponential_decay(1.0, 2, 0.5), 3, 0.1, 0.4), start()
    return [exe.run(fetch_list=[rate])[0] for _ in range(6)]


def case_truncated_normal():
    weight = layers.create_parameter([20000], "float32", default_initializer=fluid.initializer.TruncatedNormal(5, 2))
    exe = fluid.Executor(PLACE)
    [drawn] = exe.run(fluid.default_startup_program(), fetch_list=[weight])
    return [round(float(x)) for x in (drawn.min(), drawn.mean(), drawn.max(), drawn.std() * 4)]


def case_program_state_resumes_training():
    loss = layers.mean(layers.square(layers.fc(fluid.data("x", [None, 3]), 2)))
    fluid.optimizer.Adam(0.1).minimize(loss)
    exe, program, feed = start(), fluid.default_main_program(), {"x": values(4, 3)}
    run = fluid.ParallelExecutor(False, loss.name, build_strategy=fluid.BuildStrategy()).run
    losses = run([loss.name], feed)
    fluid.save(program, "saved/net")
    fluid.io.save_persistables(exe, "folder")
    for path in "saved/net", "saved/net.pdparams", "folder":
        losses += [exe.run(feed=feed, fetch_list=[loss])[0] for _ in range(2)]
        fluid.load(program, path, exe)
    return losses


def case_dygraph_layers():
    found = []
    with dygraph.guard(PLACE):
        x = dygraph.to_variable(values(2, 2, 3, 3))
        x.stop_gradient = False
        rows = [dygraph.to_variable(values(2, 6)), dygraph.to_variable(values(2, 2, seed=1))]
        for layer in [
            dygraph.Conv2DTranspose(2, 1, 2, stride=2, padding=1, act="tanh"),
            dygraph.LayerNorm([3, 3]),
            dygraph.InstanceNorm(2),
            dygraph.PRelu("channel", 2),
            dygraph.GRUUnit(6, activation="relu"),
        ]:
            for seed, parameter in enumerate(layer.parameters(), 31):
                parameter.set_value(values(*parameter.shape, seed=seed))
            y = layer(*rows)[0] if isinstance(layer, dygraph.GRUUnit) else layer(x)
            layers.reduce_sum(layers.sin(y)).backward()
            found.append([y.numpy(), {key: [p.name, p.gradient()] for key, p in layer.state_dict().items()}])
    return found


def case_dygraph_decays():
    class Halving(dygraph.learning_rate_scheduler.LearningRateDecay):
        def step(self):
            return 0.5 ** self.step_num

    found = []
    with dygraph.guard(PLACE):
        for decay in [
            dygraph.PiecewiseDecay([2, 3], [1.0, 0.5, 0.1], 1),
            dygraph.ExponentialDecay(1.0, 2, 0.5, staircase=True),
            dygraph.NaturalExpDecay(1.0, 2, 0.5, begin=3, step=2),
            dygraph.InverseTimeDecay(1.0, 2, 0.5),
            dygraph.PolynomialDecay(1.0, 2, 0.1, cycle=True),
            dygraph.CosineDecay(1.0, 2, 4),
            dygraph.NoamDecay(4, 2),
            Halving(1),
        ]:
            weight = layers.create_parameter([1], "float32", default_initializer=fluid.initializer.Constant(0))
            sgd = fluid.optimizer.SGD(decay, parameter_list=[weight])
            for _ in range(4):
                loss = layers.mean(weight)
                loss.backward()
                sgd.minimize(loss)
                sgd.clear_gradients()
                found.append(float(weight.numpy()))
            found.append(decay().numpy())
    return found


def case_metrics():
    both, area = fluid.metrics.CompositeMetric(), fluid.metrics.Auc("area")
    accuracy, mean = fluid.metrics.Accuracy(), fluid.average.WeightedAverage()
    both.add_metric(fluid.metrics.Precision())
    both.add_metric(fluid.metrics.Recall())
    accuracy.update(0.1, 100)
    accuracy.reset()
    for seed in range(3):
        p, labels = abs(values(9, 1, seed=seed)), integers(2, 9, 1, seed=seed)
        both.update(p, labels)
        area.update(np.hstack([1 - p, p]), labels)
        accuracy.update(value=float(p[0, 0]), weight=seed + 1)
        mean.add(value=p[1], weight=seed + 1)
    return [both.eval(), area.eval(), accuracy.eval(), np.array(mean.eval())]


def refuses_a_later_version():
    fluid.require_version("1.8.0")
    fluid.require_version("2.0")


def case_a_created_tensor_can_be_fed():
    with isolated():
        a, b = (layers.create_tensor("int64", name) for name in "ab")
        feed = {"a": integers(9, 2, 3), "b": integers(9, 2, 3, seed=1)}
        return fluid.Executor(PLACE).run(feed=feed, fetch_list=[a, layers.sum([a, b])])
