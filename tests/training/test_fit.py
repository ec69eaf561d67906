import random

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import teachflow as flow
from teachflow import callbacks, nn, ops
from tests.support.modules import BATCHES, Affine, Net, X, Y, cross_entropy, weights
from tests.support.refusals import refused


def fit(net, optimizer=None, data=BATCHES, **options):
    return flow.fit(net, cross_entropy, optimizer or flow.optimizers.Adam(0.05), data, **options)


def test_fit_is_the_plain_loop(place):
    net, adam, losses = Net(0.2).to(place), flow.optimizers.Adam(0.05), []
    for x, y in BATCHES * 2:
        adam.minimize(loss := cross_entropy(net(x), y))
        losses.append(loss.item())
    flow.seed(0)
    twin = Net(0.2).to(place).eval()
    assert fit(twin, epochs=2, validation=BATCHES).losses == losses
    assert weights(twin) == weights(net) and not twin.head.training


def test_scores_weigh_each_sample_alike(capsys):
    def zeros(scores, labels):
        return (labels == 0).mean()

    net = Net(0.5)
    run = fit(net, epochs=3, validation=BATCHES, metrics=["accuracy", zeros])
    scores = net.eval()(X)
    assert run.scores["val_accuracy"][-1] == pytest.approx((scores.numpy().argmax(1) == Y).mean())
    assert run.scores["val_loss"][-1] == pytest.approx(cross_entropy(scores, Y).item())
    assert run.scores["zeros"] == pytest.approx([(Y == 0).mean()] * 3)
    assert flow.evaluate(net, cross_entropy, BATCHES) == {"loss": run.scores["val_loss"][-1]}
    assert capsys.readouterr().out.splitlines()[-1].startswith("epoch 3/3  loss 0.")
    assert len(run.losses) == 12 and repr(flow.show(run)) == "Loss curve"


def test_live_follows_fit_and_changes_nothing():
    plain = fit(Net(0.2), epochs=3).losses
    flow.seed(0)
    net = Net(0.2)
    series = {"test loss": lambda: flow.evaluate(net, cross_entropy, BATCHES)["loss"]}
    with flow.live(series, gradients=True) as watched:
        run = fit(net, epochs=3, validation=BATCHES)
    assert watched.losses == run.losses == plain and watched.gradients
    assert watched.series["test loss"][-1] == (12, run.scores["val_loss"][-1])


def test_a_playground_takes_fit_as_its_step(capsys):
    fit(plain := Net(0.2), flow.optimizers.Adam(0.01), epochs=2, progress=False)
    flow.seed(0)
    net, adam = Net(0.2), flow.optimizers.Adam(0.5)
    start, play = weights(net), flow.playground(lambda: fit(net, adam), learning_rate=0.01)
    play.step(2)
    first, trained = list(play.losses), weights(net)
    assert trained == weights(plain) and adam.learning_rate == 0.01
    assert play.next_step().events and weights(net) == trained
    play.reset()
    assert weights(net) == start and adam.steps == 0
    play.step(2)
    assert play.losses == first and not capsys.readouterr().out


def test_early_stopping_goes_back_to_the_best_epoch(tmp_path):
    scores, seen = iter([3, 1, 2, np.nan, 0]), []

    class Scripted(callbacks.Callback):
        def on_epoch_end(self, run):
            run.scores.setdefault("error", []).append(next(scores))
            seen.append(weights(run.model))

    stopping = callbacks.EarlyStopping("error", patience=2)
    saving = callbacks.Checkpoint(tmp_path / "{epoch}.safetensors", "error")
    run = fit(net := Net(), epochs=5, callbacks=[Scripted(), stopping, saving])
    assert (run.epoch, stopping.best_epoch) == (4, 2) and weights(net) == seen[1]
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["1", "2"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"data": iter(BATCHES), "epochs": 2}, "only once"),
        ({"data": (X, Y)}, "from_arrays"),
        ({"data": []}, "no batches"),
        ({"metrics": ["acc"]}, "'accuracy'"),
        ({"callbacks": [callbacks.EarlyStopping()]}, "validation="),
        ({"optimizer": flow.optimizers.Adam}, "brackets"),
    ],
)
def test_mistakes(options, words):
    with refused(words):
        fit(Net(), **options)


def test_resuming_overwrites_no_earlier_or_better_checkpoint(tmp_path):
    def saving():
        best = callbacks.Checkpoint(tmp_path / "best", "loss")
        return [best, callbacks.Checkpoint(tmp_path / "{epoch}")]

    fit(Net(), epochs=2, callbacks=saving())
    best, net, adam = (tmp_path / "best").read_bytes(), Net(), flow.optimizers.Adam()
    flow.load_checkpoint(tmp_path / "2", net, adam)
    fit(net, adam, [(X, 1 - Y)], callbacks=saving())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1", "2", "3", "best"]
    assert (tmp_path / "best").read_bytes() == best


class Shuffled:
    def __iter__(self):
        return (
            (X[rows], Y[rows]) for rows in np.random.randint(random.randint(9, 50), size=(3, 8))
        )


@pytest.mark.parametrize("kind", ["SGD", "Momentum", "Adagrad", "RMSProp", "Adam"])
@pytest.mark.parametrize("rate", [0.05, flow.schedules.cosine(0.05, 12)])
def test_training_resumes_bit_for_bit(kind, rate, place, tmp_path):
    def made():
        return Net(0.3).to(place), getattr(flow.optimizers, kind)(rate, weight_decay=0.1)

    net, optimizer = made()
    fit(net, optimizer, Shuffled(), epochs=2)
    flow.save_checkpoint(tmp_path / "a", net, optimizer)
    losses, wanted = fit(net, optimizer, Shuffled(), epochs=2).losses, weights(net)
    flow.seed(1)
    for resumed in (made(), (net, optimizer)):
        flow.load_checkpoint(tmp_path / "a", *resumed)
        assert fit(*resumed, Shuffled(), epochs=2).losses == losses
        assert weights(resumed[0]) == wanted


def test_a_shuffled_dataset_resumes_in_the_same_order(tmp_path):
    def data():
        return flow.data.Dataset.from_arrays(X, Y).shuffle().batch(16)

    net, adam, first = Net(), flow.optimizers.Adam(0.05), data()
    fit(net, adam, first, epochs=2, callbacks=[callbacks.Checkpoint(tmp_path / "a")])
    losses = fit(net, adam, first, epochs=2).losses
    flow.seed(1)
    net, adam, again = Net(), flow.optimizers.Adam(0.05), data()
    flow.load_checkpoint(tmp_path / "a", net, adam)
    assert fit(net, adam, again, epochs=2).losses == losses


def test_a_checkpoint_from_before_the_first_step_empties_the_memory(tmp_path):
    net, adam = Net(), flow.optimizers.Adam(0.05)
    flow.save_checkpoint(tmp_path / "a", net, adam)
    losses = fit(net, adam).losses
    adam.learning_rate = 1
    flow.load_checkpoint(tmp_path / "a", net, adam)
    assert fit(net, adam).losses == losses


def test_the_file_is_plain_safetensors(tmp_path):
    net = nn.Sequential(Affine(2, 3))
    flow.save_checkpoint(tmp_path / "ours", net)
    assert {k: v.tolist() for k, v in load_file(tmp_path / "ours").items()} == weights(net)
    save_file({"0.weight": np.ones((2, 3), "float16"), "0.bias": np.ones(3)}, tmp_path / "theirs")
    flow.load_checkpoint(tmp_path / "theirs", net)
    assert net(np.float32([[1, 2]])).numpy().tolist() == [[4, 4, 4]]


def test_bfloat16_is_read(tmp_path):
    header = b'{"weight":{"dtype":"BF16","shape":[1,1],"data_offsets":[0,2]}}'
    (tmp_path / "a").write_bytes(len(header).to_bytes(8, "little") + header + b"\xc0\xbf")
    flow.load_checkpoint(tmp_path / "a", net := Affine(1, 1), strict=False)
    assert net.weight.item() == -1.5


def test_a_checkpoint_that_does_not_fit_changes_nothing(tmp_path):
    path, adam = tmp_path / "a", flow.optimizers.Adam()
    fit(net := Net(), adam)
    flow.save_checkpoint(path, net, adam)
    whole, other = path.read_bytes(), Net()
    before = weights(other)
    with refused("'Adam', not SGD"):
        flow.load_checkpoint(path, other, flow.optimizers.SGD())
    with refused("not part of this model"):
        flow.save_checkpoint(path, net.head, adam)
    for size in range(0, len(whole), 997):
        path.write_bytes(whole[:size])
        with refused("damaged"):
            flow.load_checkpoint(path, other)
    assert weights(other) == before


def test_a_saved_program_keeps_its_place_in_the_random_stream(place, tmp_path):
    with flow.Program() as program:
        ops.uniform([3]).name = "noise"

    def drawn(program):
        return [flow.Executor(place).run(program, {}, ["noise"])[0].tolist() for _ in range(2)]

    first = drawn(program)
    flow.save(program, tmp_path / "a.flow")
    loaded = flow.load(tmp_path / "a.flow")
    assert drawn(program) == drawn(loaded) != first
    flow.seed(0)
    assert drawn(loaded) == first


@pytest.mark.filterwarnings("error")
def test_a_jitted_module_trains_as_the_module_does(tmp_path, place):
    class NoMoreDropout(callbacks.Callback):
        def on_epoch_end(self, run):
            run.model.dropout = 0.0

    def train(wrap):
        flow.seed(0)
        net, adam = Net(0.2).to(place), flow.optimizers.Adam(flow.schedules.cosine(0.05, 12))
        options = {"validation": BATCHES, "metrics": ["accuracy"], "callbacks": [NoMoreDropout()]}
        run = fit(wrap(net), adam, epochs=4, **options)
        flow.save_checkpoint(tmp_path / "net.safetensors", wrap(net), adam)
        flow.load_checkpoint(tmp_path / "net.safetensors", wrap(twin := Net()))
        return (
            run.losses,
            run.scores,
            weights(twin),
            flow.evaluate(wrap(net), cross_entropy, BATCHES),
        )

    assert train(flow.jit) == train(lambda net: net)


def test_fit_traces_a_jitted_modules_step_once_for_each_shape(capsys):
    def loss(scores, labels):
        print("traced")
        return cross_entropy(scores, labels)

    flow.fit(flow.jit(Net()), loss, flow.optimizers.SGD(), BATCHES, epochs=3, progress=False)
    assert capsys.readouterr().out.split() == ["traced"] * 2  # the last batch is shorter


def test_a_runs_curve_has_its_scores():
    run = fit(Net(), epochs=3, validation=BATCHES, metrics=["accuracy"])
    picture = flow.show(run).drawing.svg()
    assert run.epoch_ends == [4, 8, 12]
    for name in ("val_loss", "accuracy", "val_accuracy"):
        assert f">{name}: {run.scores[name][-1]:.3g}" in picture


def test_fit_explains_arrays_in_place_of_batches():
    with refused("from_arrays(x, y)"):
        flow.fit(Net(), cross_entropy, flow.optimizers.SGD(), X, Y)
