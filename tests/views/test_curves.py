"""`run.curves`, and the sentence about a spike."""

from copy import deepcopy

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.views.report import report
from teachflow.watching import losses as watched_losses
from teachflow_widgets.chart import Trend
from tests.views.test_live import words
from tests.views.trainers import TRAINERS

SGD = flow.optimizers.SGD


def core_step(shared):
    d, g = flow.Parameter(1.0, "d"), flow.Parameter(2.0, "g")
    first = SGD(0.01)
    second = first if shared else SGD(0.01)

    def step():
        d_loss = (d * g) ** 2 + 100
        first.minimize(d_loss, [d])
        g_loss = (d * g - 1) ** 2
        second.minimize(g_loss, [g])

    return step


def program(optimized):
    with flow.Program() as built:
        core_step(shared=False)()
    built = flow.optimize(built, []) if optimized else built
    return lambda: flow.Executor().run(built)


def tensorflow_step():
    d, g, sgd = tf.Variable(1.0), tf.Variable(2.0), tf.keras.optimizers.SGD

    optimizers = sgd(0.01), sgd(0.01)

    def step():
        with tf.GradientTape(persistent=True) as tape:
            d_loss, g_loss = (d * g) ** 2 + 100, (d * g - 1) ** 2
        optimizers[0].apply_gradients([(tape.gradient(d_loss, d), d)])
        optimizers[1].apply_gradients([(tape.gradient(g_loss, g), g)])

    return step


def fluid_programs():
    programs = []
    for part in "dg":
        programs.append(fluid.Program())
        with fluid.program_guard(programs[-1]):
            d, g = (fluid.layers.create_parameter([1], "float32", name) for name in "dg")
            if part == "d":
                d_loss = fluid.layers.mean(fluid.layers.square(d * g) + 100)
                fluid.optimizer.SGD(0.01).minimize(d_loss, parameter_list=[d.name])
            else:
                g_loss = fluid.layers.mean(fluid.layers.square(d * g - 1))
                fluid.optimizer.SGD(0.01).minimize(g_loss, parameter_list=[g.name])
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    return lambda: [exe.run(each) for each in programs]


def dygraph_step():
    with fluid.dygraph.guard():
        d, g = fluid.dygraph.Linear(1, 1), fluid.dygraph.Linear(1, 1)
        optimizers = [fluid.optimizer.SGD(0.01, parameter_list=n.parameters()) for n in (d, g)]

    def step():
        with fluid.dygraph.guard():
            x = fluid.dygraph.to_variable(np.ones((1, 1), "float32"))
            d_loss = fluid.layers.mean(fluid.layers.square(d(g(x))) + 100)
            d_loss.backward()
            optimizers[0].minimize(d_loss)
            d.clear_gradients(), g.clear_gradients()
            g_loss = fluid.layers.mean(fluid.layers.square(d(g(x)) - 1))
            g_loss.backward()
            optimizers[1].minimize(g_loss)
            d.clear_gradients(), g.clear_gradients()

    return step


GANS = {
    "two optimizers": lambda: core_step(shared=False),
    "one optimizer": lambda: core_step(shared=True),
    "jit": lambda: flow.jit(core_step(shared=False)),
    "jit, one optimizer": lambda: flow.jit(core_step(shared=True)),
    "Program": lambda: program(optimized=False),
    "optimized Program": lambda: program(optimized=True),
    "TensorFlow": tensorflow_step,
    "tf.function": lambda: tf.function(tensorflow_step()),
    "Fluid": fluid_programs,
    "dygraph": dygraph_step,
}


@pytest.mark.parametrize("keep_steps", [False, True])
@pytest.mark.parametrize("gan", GANS)
def test_a_gan_has_a_curve_for_each_loss(gan, keep_steps):
    step = GANS[gan]()
    with flow.live(keep_steps=keep_steps) as run:
        for _ in range(12):  # enough for every shortcut to start
            step()
    assert run.curves == {"d_loss": run.losses[::2], "g_loss": run.losses[1::2]}
    assert min(run.curves["d_loss"]) >= 100 > max(run.curves["g_loss"])
    assert run.warnings == [] and run.kept_steps == list(range(1, 25)) * keep_steps


@pytest.mark.parametrize("mode", [ms.GRAPH_MODE, ms.PYNATIVE_MODE])
def test_mindspores_training_cells_have_a_curve_each(mode):
    ms.context.set_context(mode=mode)
    nets, x = [ms.nn.Dense(1, 1), ms.nn.Dense(1, 1)], ms.Tensor(np.ones((2, 1), "float32"))
    losses = [ms.nn.WithLossCell(net, ms.nn.MSELoss()) for net in nets]
    first, second = (ms.nn.TrainOneStepCell(c, ms.nn.SGD(c.trainable_params())) for c in losses)
    with flow.live() as run:
        for _ in range(6):
            first(x, x)
            second(x, x * 9)
    assert list(run.curves.values()) == [run.losses[::2], run.losses[1::2]]


def test_a_helper_does_not_hide_the_names():
    a, b = flow.Parameter(1.0), flow.Parameter(2.0)

    def update(loss):
        SGD(0.1).minimize(loss)

    with flow.live() as run:
        for _ in range(5):
            d_loss = a * a
            update(d_loss)
            g_loss = a * b
            update(g_loss)
    assert run.curves == {"d_loss": run.losses[::2], "g_loss": run.losses[1::2]}


def test_losses_with_one_name_or_none_are_told_apart():
    a, b = flow.Parameter(1.0), flow.Parameter(2.0)

    def train_a():
        loss = a * a
        SGD(0.1).minimize(loss)

    with flow.live() as run:
        for _ in range(5):
            train_a()
            SGD(0.1).minimize(b * b)
    assert run.curves == {"loss": run.losses[::2], "loss (2)": run.losses[1::2]}


@pytest.mark.parametrize("name", TRAINERS)
def test_one_loss_is_one_curve_in_every_dialect(name):
    with TRAINERS[name]() as model, flow.live() as run:
        model.train(6)
        model.train(6)
    assert list(run.curves.values()) == [run.losses]


def test_one_loss_stays_whole_however_the_loop_is_written():
    a, b, sgd = flow.Parameter(1.0), flow.Parameter(2.0), SGD(0.01)

    @flow.jit
    def traced(x):
        loss = ops.mean(a * x)
        sgd.minimize(loss)

    with flow.live() as run:
        for step in range(9):
            if step % 2:  # noqa: SIM108
                loss = a * b
            else:
                loss = (a * b) ** 2
            sgd.minimize(loss)
        for step in range(9):
            loss = a * b
            sgd.minimize(loss, [a] if step % 3 else [b])
        for size in range(1, 5):
            traced(np.ones(size, "float32"))
    with flow.live() as rebuilt:
        for _ in range(4):
            with flow.Program() as fresh:
                SGD(0.01).minimize(flow.Parameter(1.0) ** 2)
            flow.Executor().run(fresh)
    assert run.curves == {"loss": run.losses} and rebuilt.curves == {"loss": [1.0] * 4}


def test_each_curve_is_drawn_and_reported_under_its_name(capsys, tmp_path):
    step = core_step(shared=False)
    with report(tmp_path / "report.html"), flow.live() as run:
        for _ in range(5):
            step()
    labels = {f"{name}: {losses[-1]:.3g}" for name, losses in run.curves.items()}
    assert len(labels) == 2 and labels <= set(words(run))
    assert all(label in (tmp_path / "report.html").read_text("utf-8") for label in labels)
    assert f"g_loss {run.losses[-1]:.4g}" in capsys.readouterr().err
    d_line, g_line = run.figure().axes[0].lines
    assert list(d_line.get_xdata()) == [1, 3, 5, 7, 9] and list(g_line.get_xdata())[-1] == 10


@pytest.mark.parametrize(
    ("losses", "step"),
    [
        ([1] * 20 + [1e9] + [1] * 5, 21),
        ([1, 1e9, 1], 2),
        ([1] * 9 + [1e9] * 3 + [1e5, 1e3, 2], 10),
        ([1] * 30 + [2.0**n for n in (*range(31), *range(29, -1, -1))], 61),
        ([1] * 5000 + [1e9] + [1] * 5000, 5001),
        ([1] * 9 + [1e4] + [1] * 9 + [1e9, 1], 20),
    ],
)
def test_a_spike_is_mentioned(losses, step):
    assert "had a spike" in Trend(losses).divergence()
    assert f"at step {step:,}, and fell back" in Trend(losses).divergence()


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_no_spike(seed):
    dice = np.random.default_rng(seed)
    one_example = dice.normal(size=20_000) ** 2
    rare_mistakes = np.where(dice.random(20_000) < 0.002, 9.0, 1e-4)
    for losses in (one_example, [2.3, *rare_mistakes], dice.normal(size=2000)):
        assert "spike" not in (Trend(list(losses)).divergence() or "")


def test_trouble_names_its_loss_and_the_step_of_the_run():
    a, b = flow.Parameter(1.0), flow.Parameter(1.0)
    with flow.live() as run:
        for step in range(20):
            steady = a * a
            SGD(0.0).minimize(steady)
            jumpy = b * (1e9 if step == 10 else 1.0)
            SGD(0.0).minimize(jumpy)
    [sentence] = run.warnings
    assert sentence.startswith("jumpy had a spike: it rose from about 1 to 1e+09 at step 22,")


def test_a_loss_is_looked_for_among_the_variables_only_once(monkeypatch):
    searches, search = [], watched_losses.variable_holding

    def counted(*arguments, **options):
        searches.append(search(*arguments, **options))
        return searches[-1]

    monkeypatch.setattr(watched_losses, "variable_holding", counted)
    step = core_step(shared=False)
    with flow.live():
        for _ in range(12):
            step()
    assert searches == ["d_loss", "g_loss"]


def test_a_copy_of_a_model_has_a_curve_of_its_own():
    w = flow.Parameter(1.0)
    twin = deepcopy(w)

    def square(x):
        return x * x

    with flow.live() as run:
        for _ in range(3):
            first, second = square(w), square(twin)
            for loss in (first, second):
                SGD(0.1).minimize(loss)
    assert list(run.curves) == ["first", "second"]
