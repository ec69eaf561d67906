import copy
import pickle

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops
from teachflow.core.journal import undone
from teachflow_kernels.arrays import array_module
from tests.support.modules import Affine, Net, X, Y, cross_entropy, weights
from tests.support.refusals import refused

PATHS = [f"{layer}.{w}" for layer in ("body.0", "body.1", "head") for w in ("weight", "bias")]


def test_parameters_go_by_their_paths():
    net = Net()
    assert [path for path, _ in net.named_parameters()] == PATHS
    assert [parameter.name for parameter in net.parameters()] == PATHS
    assert list(net.state_dict()) == ["calls", *PATHS]
    net.body[1] = Affine(8, 8)
    assert net.body[1].weight.name == "body.1.weight"
    net.own = nn.Parameter([1.0], name="gain")
    assert nn.Sequential(net)[0].own.name == "gain"


def test_a_tied_weight_is_one_parameter_with_two_entries():
    net = nn.Sequential(Affine(2, 2), Affine(2, 2))
    net[1].weight = net[0].weight
    assert [p.name for p in net.parameters()] == ["0.weight", "0.bias", "1.bias"]
    state = net.state_dict()
    assert len(state) == 4
    del state["1.weight"]
    assert net.load_state_dict(state) == ([], [])


def test_it_prints_as_a_tree_even_if_a_part_keeps_its_parent():
    net = Net()
    vars(net.head)["parent"] = net
    assert repr(net) == (
        "Net(\n  (body): Sequential(\n    (0): Affine()\n    (1): Affine()\n  )\n"
        "  (head): Affine()\n)"
    )
    assert len(net.parameters()) == 6


def test_eager_steps_and_a_programs_give_the_same_numbers(place):
    eager = Net().to(place)
    static = copy.deepcopy(eager)
    assert array_module(eager.head.weight.load()) is place.xp
    with flow.Program() as program:
        loss = cross_entropy(static(flow.input("x", [None, 3])), flow.input("y", [None], "int64"))
        flow.optimizers.Adam(0.1, weight_decay=0.1, clip_norm=0.3).minimize(loss)
    adam = flow.optimizers.Adam(0.1, weight_decay=0.1, clip_norm=0.3)
    for _ in range(3):
        adam.minimize(cross_entropy(eager(X), Y))
        flow.Executor(place).run(program, {"x": X, "y": Y})
    assert weights(static) == weights(eager) and eager.calls.item() == 3


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_learns_on_its_own(copied):
    net = Net()
    before, twin = weights(net), copied(net)
    flow.optimizers.SGD(0.1).minimize(cross_entropy(twin(X), Y))
    assert weights(net) == before != weights(twin)


def test_a_state_is_a_snapshot_and_loads_whole_or_not_at_all():
    net = Net()
    state, before = net.state_dict(), weights(net)
    flow.optimizers.SGD(0.1).minimize(cross_entropy(net(X), Y))
    after = weights(net)
    with refused("'head.bias' has shape [2]", "[3]"):
        net.load_state_dict(state | {"head.bias": np.zeros(3)})
    with refused("no value for 'calls'", "'call', which the model lacks"):
        net.load_state_dict(
            {name.rstrip("s") if name == "calls" else name: v for name, v in state.items()}
        )
    assert weights(net) == after
    net.load_state_dict(state)
    assert weights(net) == before
    assert net.load_state_dict({"other": 1}, strict=False).unexpected_keys == ["other"]


def test_a_frozen_parameter_stays_until_it_is_thawed():
    net, sgd = Net(), flow.optimizers.SGD(0.1)
    first = net.body[0].weight
    for trainable in (False, True):
        first.trainable, before = trainable, first.numpy()
        sgd.minimize(ops.sum(net.head(net.body[1](X @ (first * 2)))))
        assert np.array_equal(first.numpy(), before) != trainable


def test_a_row_behaves_as_a_list():
    a, b, c = (Affine(1, 1) for _ in range(3))
    row = nn.ModuleList([a]).append(b)
    row.insert(0, c)
    assert list(row) == [c, a, b] and row[-1] is b and list(row[1:]) == [a, b]
    del row[0]
    assert [p.name for p in row.parameters()] == ["0.weight", "0.bias", "1.weight", "1.bias"]
    assert [name for name, _ in nn.Sequential({"in": a, "out": b}).named_children()] == [
        "in",
        "out",
    ]


def test_a_shape_error_names_the_layer():
    net = Net()
    with pytest.raises(flow.TeachflowError, match=r"In the layer body\.0, Affine\(\)"):
        net(np.ones((2, 4), "float32"))
    with flow.Program() as program:
        net(flow.input("x", [None, None]))
    with refused("In the layer net: body.0"):
        flow.Executor().run(program, {"x": np.ones((2, 4), "float32")})


@pytest.mark.parametrize("use", [lambda net: net(X), Net.parameters, Net.state_dict, Net.eval])
def test_layers_in_a_plain_list_are_refused(use):
    net = Net()
    net.aliases, net.history = [net.head], list(range(1000))
    use(net)
    net.body[0].extra = {"a": [Affine(1, 1)]}
    with pytest.raises(flow.TeachflowError, match=r"(?s)Affine\.extra is a plain dict.*ModuleDict"):
        use(net)


@pytest.mark.parametrize(
    ("habit", "fix"),
    [
        (lambda net: net.zero_grad(), "minimize"),
        (lambda net: net.to("cuda"), "CUDAPlace(0)"),
        (lambda net: net.train([X]), "teachflow.fit"),
        (lambda net: setattr(net.head.weight, "requires_grad", False), "trainable"),
        (lambda net: setattr(net.head, "weight", net.head.weight * 2), "assign"),
        (lambda net: nn.Sequential([net]), "Unpack"),
        (lambda net: nn.Sequential(Net), "with brackets: Net(...)"),
        (lambda net: nn.Sequential(ops.relu), "Use a layer"),
        (lambda net: net(X).softmax(1), "ops.softmax(x, axis)"),
        (lambda net: net.predict(X), "model.eval()(x)"),
        (lambda net: nn.Relu, "'ReLU'"),
        (lambda net: nn.CrossEntropyLoss()(Y, net(X)), "scores come first"),
        (lambda net: nn.CrossEntropyLoss()(None, Y), "`return`"),
        (lambda net: flow.save(net, "net.pt"), "save_checkpoint"),
        (lambda net: flow.tensor([1.0]), "teachflow.Tensor"),
        (lambda net: flow.relu, "teachflow.ops.relu"),
        (lambda net: flow.optim, "teachflow.optimizers"),
        (lambda net: flow.optimizers.AdamW, "weight_decay"),
        (lambda net: setattr(flow.jit(net), "head", Affine(8, 3)), "the Module itself"),
        (lambda net: flow.optimizers.Adam(net.parameters()), "Adam(0.001)"),
        (lambda net: flow.optimizers.Adam(lr=0.1), "learning_rate"),
        (lambda net: flow.optimizers.SGD().step(), "minimize"),
        (lambda net: setattr(flow.optimizers.SGD(), "lr", 0.1), "learning_rate"),
    ],
)
def test_a_habit_from_pytorch_gets_our_spelling(habit, fix):
    with refused(fix):
        habit(Net())


class Applying(nn.Module):
    def __init__(self, function):
        self.function = function

    def forward(self, x):
        return self.function(x)


@pytest.mark.parametrize(
    ("habit", "fix"),
    [
        (lambda x: x.transpose(0, 1), "swapaxes"),
        (lambda x: x.view(-1, 3), "reshape"),
        (lambda x: x.size(0), "x.shape[0]"),
    ],
)
def test_forward_gets_tensors_for_arrays_so_that_habits_are_explained(habit, fix):
    with refused(fix):
        Applying(habit)(X)
    with refused(fix):
        Applying(habit)(x=X)


def test_a_layer_with_parameters_is_not_made_in_forward():
    with refused("forward makes a new Linear.weight", "__init__"):
        Applying(lambda x: nn.Linear(3, 2)(x))(X)
    weighted = Applying(lambda x: nn.CrossEntropyLoss([1.0, 1.0, 1.0])(nn.ReLU()(x), Y))
    assert weighted(X).item() == pytest.approx(cross_entropy(ops.relu(X), Y).item())


@pytest.mark.parametrize(
    "first_state", [lambda shape: ops.fill(shape, 0.5), ops.uniform, ops.normal]
)
def test_a_first_state_can_have_the_size_of_any_batch(first_state):
    net = Applying(lambda x: first_state([ops.shape_of(x)[0], 2]) + x[:, :2])
    with flow.Program() as program:
        result = net(flow.input("x", [None, 3]))
        with refused("shape_of(x)[0]"):
            first_state([result.shape[0], 2])
    assert result.shape == (None, 2)
    flow.seed(0)
    expected = first_state([5, 2]).numpy() + X[:5, :2]
    for run in (net, flow.jit(net), lambda x: flow.Executor().run(program, {"x": x}, [result])[0]):
        flow.seed(0)
        assert run(X[:5]).tolist() == expected.tolist()


def test_a_layer_made_while_only_looking_keeps_its_first_values():
    with undone():
        layers = nn.Linear(2, 2), nn.LayerNorm(2)
        first = [weights(layer) for layer in layers]
        layers[0].reset_parameters()
    assert [weights(layer) for layer in layers] == first
