from itertools import groupby

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Parameter, Tensor, nn, train
from teachflow.dialects.mindspore import dataset as ds
from tests.support.refusals import refused

X = np.linspace(-1, 1, 8, dtype="float32").reshape(8, 1)


@pytest.fixture(params=[ms.GRAPH_MODE, ms.PYNATIVE_MODE], ids=["graph", "pynative"])
def mode(request):
    ms.set_context(mode=request.param)


def line(slope=2):
    return ds.NumpySlicesDataset((X, slope * X), ["x", "y"], shuffle=False).batch(4)


def new_model(rate=0.1):
    net = nn.Dense(1, 1, "zeros", "zeros")
    return ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), rate), {"mse"})


def test_the_views_see_each_step(mode):
    model = new_model()
    with flow.record() as recording, flow.live() as run, flow.profile() as profile:
        model.train(2, line())
        model.eval(line())
    assert len(run.losses) == 4
    assert run.losses[0] == pytest.approx(np.mean((2 * X[:4]) ** 2))
    steps = [event for event in recording.events if event.op == "sgd"]
    assert [(e.phase, e.outputs[0].name) for e in steps] == [
        ("update", "weight"),
        ("update", "bias"),
    ] * 4
    assert_array_equal(steps[-2].outputs[0].value, model.predict_network.weight.asnumpy())
    assert [cost.calls for cost in profile.costs if cost.op == "sgd"] == [8]
    assert flow.show(recording).drawing.page()


def test_the_views_see_a_train_one_step_cell_that_has_run_before(mode):
    step, batch = new_model().train_network, (Tensor(X), Tensor(2 * X))
    assert isinstance(step, nn.TrainOneStepCell)
    step(*batch)
    with flow.record() as recording, flow.live() as run:
        losses = [step(*batch).item() for _ in range(3)]
    assert list(run.losses) == pytest.approx(losses)
    phases = [phase for phase, _ in groupby(event.phase for event in recording.events)]
    assert phases == ["forward", "backward", "update"] * 3


def test_a_rate_can_be_assigned_between_steps(mode):
    w = Parameter([1.0], "w")
    optimizer = nn.SGD([w], 0.5)
    optimizer((Tensor([1.0]),))
    optimizer.learning_rate.set_data(0.25)
    optimizer((Tensor([1.0]),))
    assert (w.asnumpy(), optimizer.global_step.asnumpy()) == (0.25, 2)


def test_a_loaded_momentum_is_used(mode):
    w = Parameter([1.0], "w")
    optimizer = nn.Momentum([w], 0.25, 0.9)
    ms.load_param_into_net(
        optimizer, {p.name: p for p in nn.Momentum([w], 0.25, 0.5).get_parameters()}
    )
    for _ in range(2):
        optimizer((Tensor([1.0]),))
    assert w.asnumpy() == 1 - 0.25 * (1 + 1.5)


def test_your_own_optimizer_and_training_step(mode):
    class Plain(nn.Optimizer):
        def construct(self, gradients):
            gradients = self.scale_grad(self.decay_weight(gradients))
            for weight, gradient in zip(self.parameters, gradients):
                ms.ops.assign(weight, weight - self.get_lr() * gradient)

    class Step(nn.TrainOneStepCell):
        def construct(self, x):
            sens = ms.ops.ones_like(x) * self.sens
            self.optimizer(self.grad_reducer(self.grad(self.network, self.weights)(x, sens)))

    net = nn.Dense(1, 1, "ones", has_bias=False)
    optimizer = Plain(0.25, net.trainable_params(), weight_decay=0.5, loss_scale=8.0)
    Step(net, optimizer, sens=8.0)(Tensor([[2.0]]))
    assert net.weight.asnumpy() == 1 - 0.25 * (2 + 0.5)


def test_a_refused_step_changes_nothing(mode):
    a, b, one = Parameter([1.0], "a"), Parameter([1.0], "b"), Tensor([1.0])
    optimizer = nn.SGD([a, b], [0.5])
    with refused("'b' has shape (1,)"):
        optimizer((one, Tensor([1.0, 2.0])))
    optimizer((one, one))
    with refused("has 1, and this is step 2"):
        optimizer((one, one))
    assert a.asnumpy() == b.asnumpy() == 0.5


def test_early_stopping_goes_back_to_the_best_epoch(mode, capsys):
    model, once = new_model(), new_model()
    stopper = train.EarlyStopping(patience=2, restore_best_weights=True)
    model.fit(9, line(), line(slope=-2), callbacks=[stopper, train.LossMonitor(2)])
    once.train(1, line())
    assert stopper.stopped_epoch == 3
    assert model.eval(line()) == once.eval(line())
    assert [text[:4] for text in capsys.readouterr().out.splitlines()] == ["epoc", "Eval"] * 3


def test_a_second_run_keeps_the_checkpoints_of_the_first(tmp_path):
    config = train.CheckpointConfig(3, keep_checkpoint_max=1, append_info=["step_num"])
    for _ in range(2):
        new_model().train(2, line(), train.ModelCheckpoint("a", tmp_path, config))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a-2_2.ckpt", "a_1-2_2.ckpt"]
    assert ms.load_checkpoint(tmp_path / "a-2_2.ckpt")["step_num"].asnumpy() == 4


def test_metrics_add_up_their_batches():
    scores, labels = np.eye(3)[[0, 0, 1, 1]], np.array([0, 1, 1, 2])
    for metric, expected in [
        (nn.Accuracy(), 0.5),
        (nn.Precision(), [0.5, 0.5, 0]),
        (nn.Recall(), [1, 0.5, 0]),
        (train.F1(), [2 / 3, 0.5, 0]),
        (nn.TopKCategoricalAccuracy(2), 0.75),
        (nn.ConfusionMatrix(3, "target"), [[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0]]),
    ]:
        metric.update(scores[:1], labels[:1])
        metric.update(Tensor(scores[1:]), Tensor(labels[1:]))
        assert_allclose(metric.eval(), expected)
    assert repr(nn.Accuracy()(scores, np.eye(3)[labels])) == "0.5"


def test_only_weights_of_a_multiple_of_16_inputs_are_centralized():
    wide, narrow = Parameter(np.zeros((1, 16)), "wide"), Parameter(np.zeros((1, 2)), "narrow")
    optimizer = nn.SGD([{"params": [wide, narrow], "grad_centralization": True}], 1.0)
    with pytest.warns(UserWarning, match="multiple of 16"):
        optimizer((Tensor([np.arange(16.0)]), Tensor([[1.0, 3.0]])))
    assert_array_equal(wide.asnumpy(), [7.5 - np.arange(16)])
    assert_array_equal(narrow.asnumpy(), [[-1, -3]])


def test_tanh_is_approximated_in_float32_alone():
    x, real = np.array([1, 4, 4.5, 9]), [0.7615941763, 0.9993442297, 0.9997951984, 1]
    assert_allclose(nn.Tanh()(Tensor(x, ms.float32)).asnumpy(), real, rtol=3e-7)
    assert_allclose(nn.Tanh()(Tensor(x)).asnumpy(), np.tanh(x), rtol=1e-12)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: nn.SGD(nn.Dense(1, 1).trainable_params), "with the brackets"),
        (lambda: nn.SGD([{"params": [Parameter(1.0)], "rate": 1}]), "only these keys"),
        (lambda: nn.Adam([Parameter(1.0)], use_amsgrad=True), "use_amsgrad"),
        (lambda: nn.Accuracy().eval(), "no samples"),
        (lambda: nn.Accuracy().update(np.eye(2), [0, 2]), "one is 2"),
        (lambda: new_model().train(1, X), "NumpySlicesDataset"),
        (lambda: new_model().train(1, line(), train.LossMonitor), "with the brackets"),
        (lambda: new_model(1e30).train(3, line(), train.LossMonitor(0)), "Lower the learning"),
        (lambda: train.SummaryLandscape, "teachflow does not have it"),
        (lambda: train.callback.SummaryLandscape, "teachflow does not have it"),
    ],
)
def test_refusals(mistake, words):
    with refused(words):
        mistake()


@pytest.mark.parametrize(
    ("surprise", "words"),
    [
        (
            lambda: train.CheckpointConfig(save_checkpoint_seconds=30),
            "unless save_checkpoint_steps",
        ),
        (lambda: train.CheckpointConfig(keep_checkpoint_per_n_minutes=5), "has no effect"),
        (lambda: new_model().train(2, line(), train.EarlyStopping("loss")), "patience=0"),
        (lambda: ds.GeneratorDataset(lambda: iter(X), ["x"], shuffle=True), "cannot reorder"),
    ],
)
def test_a_setting_that_does_not_do_what_it_says_is_pointed_out(surprise, words):
    with pytest.warns(UserWarning, match=words):
        surprise()
