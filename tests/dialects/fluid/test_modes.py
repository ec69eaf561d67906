"""What `eval`, `no_grad` and a Program's seed reach, and what they leave alone."""

import numpy as np
import pytest

from teachflow.dialects.paddle import fluid
from tests.support.refusals import refused

dygraph, layers = fluid.dygraph, fluid.layers


class VGGNet2Block(dygraph.Layer):
    def __init__(self):
        super().__init__()
        self.w = self.create_parameter([1], default_initializer=fluid.initializer.Constant(1))

    def forward(self, x):
        return layers.dropout(x * self.w, 0.5)


def drops(y):
    return bool((y.numpy() == 0).any())


@pytest.fixture
def x():
    with dygraph.guard():
        yield dygraph.to_variable(np.ones((1, 64), "float32"))


def test_names_split_at_acronyms_and_digits(x):
    assert VGGNet2Block().w.name == "vgg_net2_block_0.w_0"


def test_one_networks_switch_leaves_another_alone(x):
    teacher, student = VGGNet2Block(), VGGNet2Block()
    teacher.eval()
    assert drops(student(x))
    layers.mean(teacher(student(x)) - teacher(x)).backward()
    assert student.w.gradient() > 0
    student.train()
    assert not drops(teacher(x))


def test_a_part_in_eval_still_learns(x):
    net = dygraph.Sequential(VGGNet2Block(), dygraph.Linear(64, 1))
    net[0].eval()
    net(x).backward()
    assert net[0].w.gradient() != 0


def test_eval_reaches_a_layer_in_a_plain_list_and_a_direct_forward(x):
    class Net(dygraph.Layer):
        def forward(self, x):
            return self.hidden[0](x)

    net, block = Net(), VGGNet2Block()
    net.hidden = [VGGNet2Block()]
    net.eval()
    block.eval()
    assert not drops(net(x))
    assert not drops(block.forward(x))


def test_training_after_eval_is_refused(x):
    net = VGGNet2Block()
    net.eval()
    with refused("train()"):
        layers.mean(net(x)).backward()


def test_no_grad_switches_the_dropout_function_but_not_the_layer(x):
    with dygraph.no_grad():
        assert not drops(VGGNet2Block()(x))
        assert drops(dygraph.Dropout()(x))
    assert not drops(dygraph.no_grad(VGGNet2Block())(x))
    assert drops(VGGNet2Block()(x))


@pytest.mark.parametrize(
    "noise",
    [
        lambda: layers.uniform_random([64]),
        lambda: layers.gaussian_random([64]),
        lambda: layers.dropout(layers.ones([64], "float32"), 0.5),
    ],
)
def test_a_seeded_program_has_fresh_noise_that_a_second_one_repeats(noise):
    def draws():
        with fluid.program_guard(program := fluid.Program()):
            program.random_seed = 7
            pair = [noise(), noise()]
            found = [y for _ in range(2) for y in fluid.Executor().run(fetch_list=pair)]
            with dygraph.guard():
                found += [noise().numpy() for _ in range(2)]
        return [y.tobytes() for y in found]

    first = draws()
    assert len(set(first)) == 6
    assert draws() == first
