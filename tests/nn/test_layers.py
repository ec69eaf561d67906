"""What the conformance cases leave out: Programs, files, Places, refusals and first values."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import nn
from teachflow.core.place import using
from teachflow.watching.steps import steps
from tests.conformance.nn.settings import LAYERS, LOSSES, flat, mapped, numbers
from tests.support.refusals import refused

ALL = LAYERS | LOSSES
every = pytest.mark.parametrize("name", ALL)


def assert_same(got, expected):
    for mine, theirs in zip(got, expected, strict=True):
        assert_allclose(mine, theirs, rtol=1e-5, atol=1e-5, strict=True)


def called(model, arrays):
    return [np.array(y) for y in flat(model(*arrays))]


def built(model, arrays):
    """The first size of each input is left open."""
    feed = {}

    def declare(array):
        feed[name := f"x{len(feed)}"] = array
        return flow.input(name, [None, *array.shape[1:]][: array.ndim], array.dtype)

    with flow.Program() as program:
        outputs = flat(model(*mapped(declare, arrays)))
    return program, feed, outputs


@every
def test_a_program_gives_the_eager_numbers_and_so_does_its_file(name, place, tmp_path):
    make, *arrays = ALL[name]
    model = make()
    twin = copy.deepcopy(model)
    program, feed, outputs = built(model, arrays)
    flow.save(program, tmp_path / "layer.flow")
    with using(place):
        expected = called(twin, arrays)
    assert_same(flow.Executor(place).run(program, feed, outputs), expected)
    assert_same(map(np.array, model.state_dict().values()), twin.state_dict().values())
    loaded = flow.load(tmp_path / "layer.flow")
    assert_same(flow.Executor().run(loaded, feed, [y.name for y in outputs]), expected)


@every
def test_jit_gives_the_eager_numbers_in_training_and_then_in_testing(name):
    make, *arrays = ALL[name]
    model = make()
    twin, jitted = copy.deepcopy(model), flow.jit(model)
    for training in True, True, False:
        model.train(training), twin.train(training)
        assert_same(called(jitted, arrays), called(twin, arrays))


@every
def test_a_clone_for_testing_is_the_layer_after_eval_and_changes_no_state(name):
    make, *arrays = ALL[name]
    model = make()
    before = model.state_dict()
    program, feed, outputs = built(model, arrays)
    results = flow.Executor().run(program.clone(for_test=True), feed, outputs)
    assert_same(map(np.array, model.state_dict().values()), before.values())
    assert_same(results, called(model.eval(), arrays))


@pytest.mark.parametrize("name", [name for name in LAYERS if name != "identity"])
def test_onnxruntime_gives_the_numbers_of_testing(name, tmp_path):
    from tests.files.onnx.running import run

    make, *arrays = LAYERS[name]
    model = make()
    program, feed, outputs = built(model, arrays)
    outputs = [y for y in outputs if y.dtype.kind == "f"]
    flow.export_onnx(program, tmp_path / "layer.onnx", outputs)
    assert_same(run(tmp_path / "layer.onnx", feed), called(model.eval(), arrays)[: len(outputs)])


@pytest.mark.parametrize("name", [name for name in ALL if name not in ("identity", "relu")])
def test_a_layer_is_one_step_and_can_be_pickled(name):
    make, *arrays = ALL[name]
    model = pickle.loads(pickle.dumps(make()))
    program = built(model, arrays)[0]
    assert [step.operator.name for step in steps(program.nodes)] == [type(model).__name__]


def test_the_forward_of_a_subclass_is_shown_op_by_op():
    class Doubled(nn.Linear):
        def forward(self, x):
            return super().forward(x) * 2

    program = built(Doubled(3, 2), [numbers(1, 3)])[0]
    assert [step.operator.name for step in steps(program.nodes)] == ["Doubled", "multiply"]


def test_dropout_between_recurrent_layers_acts_only_in_training():
    model, x = nn.GRU(3, 8, num_layers=2, dropout=0.5), numbers(4, 2, 3)
    program, feed, outputs = built(model, [x])
    training, testing = called(model, [x]), called(model.eval(), [x])
    assert not np.allclose(training[0], testing[0])
    assert_allclose(training[1][0], testing[1][0])  # the first layer's state
    assert_same(flow.Executor().run(program.clone(for_test=True), feed, outputs), testing)


def test_dropout2d_drops_whole_channels():
    y = nn.Dropout2d()(np.ones((8, 8, 2, 2), "float32")).numpy()
    assert set(y.sum((2, 3)).flat) == {0, 8}


def test_the_gradient_of_a_linear_weight_lies_row_by_row_like_the_weight():
    layer = nn.Linear(3, 5)
    [gradient] = flow.gradients(layer(numbers(2, 4, 3)).sum(), [layer.weight])
    assert gradient.array.flags.c_contiguous


def test_embeddings_start_from_given_rows_or_with_a_padding_of_zeros():
    assert_array_equal(nn.Embedding(3, 2, 1).weight.numpy().any(1), [True, False, True])
    layer = nn.Embedding.from_pretrained(numbers(3, 2), padding_idx=1)
    assert_array_equal(layer([1]).numpy(), numbers(3, 2)[[1]])
    assert not layer.weight.trainable


def test_first_values_follow_the_seed_and_are_drawn_once_in_a_program():
    first = nn.Linear(3, 2).weight.numpy()
    flow.seed(0)
    with flow.Program() as program:
        layer = nn.Linear(3, 2)
    assert_array_equal(layer.weight.numpy(), first)
    assert not program.nodes


def test_the_normal_initializers_have_their_spread():
    weight = nn.Linear(200, 600).weight
    assert_allclose(nn.init.xavier_normal_(weight, 2).numpy().std(), 0.1, rtol=0.02)
    assert_allclose(nn.init.kaiming_normal_(weight).numpy().std(), 0.1, rtol=0.02)
    cut = nn.init.trunc_normal_(weight, 1, 0.5, 0, 1.5).numpy()
    assert_allclose([cut.min(), cut.max()], [0, 1.5], atol=0.01)


@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (2, 2, 3)])
def test_orthogonal_rows_or_columns(shape):
    w = nn.init.orthogonal_(nn.Parameter(numbers(*shape)), 2).numpy().reshape(shape[0], -1)
    assert_allclose(np.linalg.svd(w)[1], 2, rtol=1e-5)


@pytest.mark.parametrize("loss", [nn.BCELoss(), nn.BCEWithLogitsLoss()], ids=repr)
def test_fit_scores_a_model_with_one_output(loss):
    x = numbers(64, 1)
    model = nn.Sequential(nn.Linear(1, 1), nn.Sigmoid() if loss.threshold else nn.Identity())
    nn.init.ones_(model[0].weight), nn.init.zeros_(model[0].bias)
    scores = flow.evaluate(model, loss, [(x, (x > 0).astype("int64"))], metrics=["accuracy"])
    assert scores["accuracy"] == 1


X, LABELS = numbers(4, 3), np.int64([0, 1, 2, 1])
REFUSALS = [
    (lambda: nn.Sequential(nn.Linear(2, 2))(X), "in_features is 2", "[4, 3]", "layer 0, Linear("),
    (lambda: nn.Linear(3, 2)(X.astype("float64")), "Linear: ", "astype"),
    (lambda: nn.Linear(3, 2, device="cuda"), "model.to("),
    (lambda: nn.Linear(3, 2, activation="relu"), "'activation'", "in_features, out_features"),
    (lambda: nn.Linear(3.0, 2), "in_features is 3.0"),
    (lambda: nn.ReLU(X), "nn.ReLU(...)(x)"),
    (lambda: nn.Tanh(X), "nn.Tanh(...)(x)"),
    (lambda: nn.CrossEntropyLoss(X, LABELS), "Make an instance"),
    (lambda: nn.MSELoss()(X), "MSELoss missing", "target"),
    (lambda: nn.MSELoss("sum"), "reduction='sum'"),
    (lambda: nn.Conv2d(1, 2, 3)(numbers(4, 5, 5)), "in_channels is 1", "x[:, None]"),
    (lambda: nn.Conv2d(1, 2, 3)(X), "[batch, channels, height, width]"),
    (
        lambda: nn.Conv2d(1, 2, 3)(numbers(1, 1, 2, 2)),
        "a window of 3",
        "kernel_size=(3, 3)",
    ),
    (lambda: nn.Conv2d(3, 2, 3, groups=2), "no 2 groups"),
    (lambda: nn.MaxPool2d(2, dilation=2), "does not support dilation"),
    (lambda: nn.BatchNorm1d(2)(X), "num_features is 2"),
    (lambda: nn.BatchNorm1d(3)(X[:1]), "model.eval()"),
    (lambda: nn.BatchNorm2d(3)(X), "BatchNorm1d is for rows"),
    (lambda: nn.LayerNorm(4)(X), "normalized_shape is (4,)"),
    (lambda: nn.Embedding(2, 3)(LABELS), "0 to 1, but got 2", "Embedding(2, 3)"),
    (lambda: nn.Embedding(2, 3)(X), "needs integers"),
    (lambda: nn.Dropout(20), "0.2"),
    (lambda: nn.LSTM(3, 2, proj_size=1), "proj_size"),
    (lambda: nn.GRU(2, 2)(X[None]), "[steps, batch, 2]", "GRU(2, 2)"),
    (lambda: nn.LSTM(3, 2)(X[None], numbers(1, 4, 2)), "a pair (h, c)"),
    (lambda: nn.GRUCell(3, 2)(X, numbers(4, 3)), "[4, 2]", "not [4, 3]"),
    (lambda: nn.Sequential(nn.GRU(3, 2), nn.Linear(2, 1))(X), "output, state = layer(x)"),
    (lambda: nn.MSELoss()(X[:, :1], X[:, 0]), "[4, 1], but the targets [4]", "y[:, None]"),
    (lambda: nn.BCEWithLogitsLoss(pos_weight=X[0])(X[:, :1], X[:, :1]), "pos_weight is [3]"),
    (lambda: nn.BCELoss()(X, abs(X)), "BCEWithLogitsLoss"),
    (lambda: nn.BCELoss()(abs(X), X), "targets are not from 0 to 1"),
    (lambda: nn.CrossEntropyLoss()(X, np.eye(3, dtype="int64")[LABELS]), "one-hot", "argmax(1)"),
    (lambda: nn.CrossEntropyLoss()(X, LABELS * 1.0), "astype('int64')"),
    (lambda: nn.CrossEntropyLoss()(X, LABELS[:, None]), "labels[:, 0]"),
    (lambda: nn.CrossEntropyLoss()(X, LABELS + 1), "for 3 classes, from 0 to 2, but got 3"),
    (lambda: nn.NLLLoss()(X, LABELS - 1), "for 3 classes, from 0 to 2, but got -1"),
    (lambda: nn.CrossEntropyLoss()(X[None], LABELS[None]), "must be axis 1"),
    (lambda: nn.CrossEntropyLoss()(X[:, :1], X[:, :1]), "BCEWithLogitsLoss"),
    (lambda: nn.CrossEntropyLoss([1.0, 2.0])(X, LABELS), "each of 3 classes"),
    (lambda: nn.init.zeros_(nn.Linear(1, 1, False).bias), "bias=False"),
    (lambda: nn.init.xavier_uniform_(nn.Linear(1, 1).bias), "two axes"),
    (lambda: nn.ModuleDict({"train": nn.ReLU()}), "cannot name a layer"),
    (lambda: nn.functional, "teachflow.ops"),
]


@pytest.mark.parametrize("case", REFUSALS, ids=lambda case: case[1])
def test_a_mistake_is_refused_with_its_cause(case):
    with refused(*case[1:]):
        case[0]()
