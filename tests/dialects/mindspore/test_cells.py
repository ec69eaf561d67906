import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Parameter, Tensor, nn, ops
from tests.support.refusals import refused


@pytest.fixture(params=[ms.GRAPH_MODE, ms.PYNATIVE_MODE], ids=["graph", "pynative"])
def mode(request):
    ms.set_context(mode=request.param)


def sample(*shape):
    return Tensor(np.random.default_rng(0).normal(size=shape), ms.float32)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.head = nn.SequentialCell(nn.Dense(3, 2), nn.ReLU())
        self.total = ops.ReduceSum()

    def construct(self, x):
        return self.total(self.head(x) * 2)


def test_an_event_is_an_operator_as_written_in_its_cell(mode):
    net, x = Net(), sample(4, 3)
    with flow.record() as run:
        net(x)
    assert [(event.op, event.step.operator.layer) for event in run.events] == [
        ("Dense", "head.0"),
        ("ReLU", "head.1"),
        ("mul", "Net"),
        ("ReduceSum", "Net"),
    ]
    assert run.events[0].outputs[0].name.startswith("Dense_")


def test_bprop_replaces_the_gradient_and_may_branch(mode):
    class Clipped(nn.Cell):
        def construct(self, x):
            return x * x

        def bprop(self, x, out, dout):
            if x.sum() > 0:
                return (dout * 100,)
            return (out,)

    cell = Clipped()
    for slope in (ms.grad(cell), ms.jit(ms.grad(cell))):
        assert [slope(Tensor([x])).item() for x in (2.0, -3.0)] == [100, 9]


def test_a_compiled_function_follows_set_train():
    dropout, ones = nn.Dropout(p=0.5), ops.ones((100,))
    apply = ms.jit(lambda x: dropout(x))
    assert apply(ones).min() == 1
    dropout.set_train()
    first, second = apply(ones), apply(ones)
    assert first.min() == 0 and (first != second).any()


def test_a_parameter_is_assigned_in_branches_and_loops(mode):
    class Counter(nn.Cell):
        def __init__(self):
            super().__init__()
            self.count = Parameter(Tensor(0.0), requires_grad=False)

        def construct(self, x):
            if x > 0:
                self.count += 10
            while x > 0:
                self.count += 1
                x = x - 1
            return self.count * 1

    counter = Counter()
    assert [counter(Tensor(x)).item() for x in (2.0, -1.0, 3.0)] == [12, 12, 25]


def test_print_shows_each_run_and_python_results_stay_python(mode, capsys):
    class Loud(nn.Cell):
        def construct(self, x, label="x"):
            print(label, x)
            return x.shape, {"twice": 2 * x}

    loud = Loud()
    loud(Tensor([1]))
    shape, named = loud(Tensor([2]))
    assert capsys.readouterr().out == "x [1]\nx [2]\n"
    assert shape == (1,) and type(shape[0]) is int and named["twice"].item() == 4


def test_a_deep_copy_has_parameters_of_its_own(mode):
    net, x = nn.Dense(3, 1, "ones", "zeros"), ops.ones((1, 3))
    net(x)
    twin = copy.deepcopy(net)
    twin.weight.set_data(2)
    assert (net(x).item(), twin(x).item()) == (3, 6)


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.SequentialCell(nn.Conv2d(2, 2, 3), nn.BatchNorm2d(2), nn.MaxPool2d(2)),
        lambda: nn.SequentialCell(nn.Conv2dTranspose(2, 1, 3, 2), nn.AdaptiveAvgPool2d(3)),
        lambda: nn.SequentialCell(nn.Flatten(2), nn.Conv1d(2, 1, 3), nn.LayerNorm([16]), nn.GELU()),
        lambda: nn.SequentialCell(nn.Flatten(2), nn.LSTM(16, 2, 2, bidirectional=True)),
        lambda: nn.SequentialCell(nn.Flatten(2), nn.GRU(16, 2, batch_first=True)),
    ],
)
def test_layers_agree_in_both_modes_on_every_device(make, place):
    with flow.core.place.using(place):
        net, x = make().set_train(), sample(3, 2, 4, 4)
        slopes = ms.grad(net, None, net.trainable_params())
        for eager, compiled in zip(slopes(x), ms.jit(slopes)(x), strict=True):
            assert_allclose(compiled.asnumpy(), eager.asnumpy(), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("kind", "from_mindspore"),
    [
        (nn.RNN, [0.35703, -0.623872, 0.997289, 0.873889]),
        (nn.GRU, [0.725436, 0.5743, -0.728462, 0.180821]),
        (nn.LSTM, [0.350724, 0.099708, -0.656362, 0.055998]),
    ],
)
def test_a_recurrent_layer_gives_the_real_frameworks_numbers(kind, from_mindspore):
    layer = kind(2, 2, 2, bidirectional=True)
    for p in layer.get_parameters():
        values = np.sin(np.arange(p.size) + sum(p.name.encode()))
        p.set_data(Tensor(values.reshape(p.shape), ms.float32))
    output, _ = layer(Tensor(np.cos(np.arange(6)).reshape(3, 1, 2), ms.float32))
    assert_allclose(output[1, 0], from_mindspore, atol=1e-5)


def test_a_short_sequence_ends_as_it_would_alone():
    lstm, x = nn.LSTM(2, 3, bidirectional=True), sample(4, 2, 2)
    output, (hidden, _) = lstm(x, None, Tensor([4, 2]))
    alone, (its_hidden, _) = lstm(x[:2, 1:])
    assert_allclose(output[:2, 1:], alone, atol=1e-6)
    assert_allclose(hidden[:, 1:], its_hidden, atol=1e-6)
    assert_array_equal(output[2:, 1], 0)


@pytest.mark.parametrize("kind", [nn.RNN, nn.GRU, nn.LSTM])
def test_a_recurrent_layer_refuses_what_it_would_misread(kind):
    with refused("lengths", "2 sequences", "batch_first"):
        kind(2, 3)(sample(4, 2, 2), None, Tensor([1]))
    with refused("bias", "by name"):
        kind(2, 3, 1, "relu")


@pytest.mark.parametrize("kind", [nn.SequentialCell, nn.CellList])
def test_appending_to_a_slice_loses_no_cell_and_renames_none(kind):
    net, last = Net(), nn.ReLU()
    net.row = kind([nn.Dense(2, 2) for _ in range(3)])
    names = list(net.parameters_dict())
    tail = net.row[1:]
    tail.append(last)
    assert list(tail) == [net.row[1], net.row[2], last]
    assert list(net.parameters_dict()) == names


def test_with_grad_cell_gives_the_gradients_of_the_loss(mode):
    net = nn.Dense(1, 1, "ones", "zeros")
    gradients = nn.WithGradCell(net, nn.MSELoss())(Tensor([[3.0]]), Tensor([[1.0]]))
    assert [g.item() for g in gradients] == [12, 4]


def test_a_list_may_hold_one_cell_twice():
    double = nn.Dense(1, 1, 2, "zeros")
    twice = nn.SequentialCell(double, double)
    assert twice(Tensor([[1.0]])).item() == 4
    assert len(twice.trainable_params()) == 2


class Double(nn.Cell):
    def construct(self, x):
        return 2 * x


@pytest.mark.parametrize(
    ("kind", "count"),
    [(Net, 1), (Double, 1), (nn.CrossEntropyLoss, 2), (nn.BCELoss, 2), (nn.ReLU, 1), (ops.Add, 2)],
)
@pytest.mark.parametrize("convert", [Tensor, np.array])
def test_a_class_is_not_taken_for_its_instance(kind, count, convert):
    with refused(f"{kind.__name__} is a class", "Make an instance"):
        kind(*[convert([1.0])] * count)


def test_a_cell_may_still_be_set_up_with_a_tensor():
    class Scaled(nn.Cell):
        def __init__(self, by):
            super().__init__()
            self.by = by

    x = sample(3)
    assert Scaled(x).by is x
    assert nn.CrossEntropyLoss(x).weight is x


def test_inherited_settings_are_checked_under_the_name_written():
    with refused("ReLU", "'inplace'", "no arguments"):
        nn.ReLU(inplace=True)
    with refused("BatchNorm2d", "'track_running_stats'", "use_batch_statistics"):
        nn.BatchNorm2d(3, track_running_stats=True)
    with refused("Add", "no arguments"):
        ops.Add(1, 2)
    with refused("MSELoss()"):
        nn.WithLossCell(Net(), nn.MSELoss)


def test_pools_give_positions_and_take_a_divisor(mode):
    x = Tensor([[[[1, 9, 2], [9, 0, 3], [4, 5, 6]]]], ms.float32)
    largest, positions = nn.MaxPool2d(2, return_indices=True)(x)
    assert largest.tolist() == [[[[9, 9], [9, 6]]]]
    assert positions.tolist() == [[[[1, 1], [3, 8]]]]
    assert_allclose(nn.AvgPool2d(2, divisor_override=2)(x), [[[[9.5, 7], [9, 7]]]])
    assert_allclose(nn.AdaptiveAvgPool2d((1, 2))(x), [[[[28 / 6, 25 / 6]]]], rtol=1e-6)


def test_a_batch_norm_names_its_statistics_by_their_path_once_it_is_a_part():
    norm = nn.BatchNorm1d(2)
    assert list(norm.parameters_dict()) == ["mean", "variance", "gamma", "beta"]
    assert next(iter(nn.SequentialCell(norm).parameters_dict())) == "0.moving_mean"


def test_names_are_found_where_mindspore_keeps_them():
    assert nn.loss.loss._Loss is nn.loss.LossBase is nn.LossBase
    assert ms.common.api.ms_function(lambda x: x + 1)(Tensor(1)) == 2


def test_beginners_mistakes_are_named():
    class Forgetful(nn.Cell):
        def __init__(self):
            self.fc = nn.Dense(1, 1)

    class Torchy(nn.Cell):
        def forward(self, x):
            return x

    x = sample(2, 3)
    with refused("Forgetful", "super().__init__()"):
        Forgetful()
    with refused("ops.Concat()("):
        ops.Concat((x, x))
    with refused("nn.ReLU(...)(x)"):
        nn.ReLU(x)
    with refused("construct"):
        Torchy()(x)
    with refused("rows of 2", "(2, 3)"):
        nn.Dense(2, 2)(x)
    with refused("sparse=False"):
        nn.SoftmaxCrossEntropyWithLogits()(x, Tensor([0, 1]))
    with refused("exists in the real framework"):
        _ = nn.Transformer
    with refused("ops.MaxPool"):
        ops.Pooling()
    with refused("'padding_mode'", "pad_mode"):
        nn.Conv2d(1, 1, 3, padding_mode="zeros")
    with refused("'dim'", "axis"):
        ops.Concat(dim=1)


def test_flags_are_refused_since_they_may_change_the_precision():
    nn.Cell(flags={})
    with refused("does not support flags"):
        nn.Cell(flags={"fp16": True})


def test_the_dtype_of_a_dropout_is_only_a_hint():
    dropout = nn.Dropout(p=0.5, dtype=ms.float16).set_train()
    assert dropout(ops.ones(4)).dtype == ms.float32
