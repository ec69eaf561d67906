import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Parameter, Tensor, nn
from tests.support.refusals import refused

X = Tensor(np.ones((5, 3), "float32"))


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.twice, self.head, self.spare = nn.Dense(3, 3), nn.Dense(3, 2), nn.Dense(3, 3)
        self.spare.weight = self.twice.weight
        self.total, self.seen = Parameter(0.0, requires_grad=False), []

    def construct(self, x):
        self.total += 1
        self.seen.append(x.shape)
        return self.head(self.twice(self.twice(x)))


@pytest.mark.parametrize("mode", [ms.GRAPH_MODE, ms.PYNATIVE_MODE])
def test_shapes_and_counts_even_if_it_was_compiled_before(mode):
    ms.set_context(mode=mode)
    net = Net()
    net(X)
    view = flow.show(net, X)
    assert repr(view) == "Net: 23 trainable numbers"
    for words in ("[5, 3] → [5, 2]", "[5, 3] → [5, 3] (first of 2 calls)", "not called", "1 more"):
        assert words in view.drawing.svg()


def test_showing_leaves_no_trace_even_if_the_call_fails():
    net = Net()
    step = nn.TrainOneStepCell(net, nn.Adam(net.trainable_params()))
    before = [p.asnumpy().tolist() for p in step.get_parameters()]
    with flow.record() as recording:
        flow.show(step, X)
    with refused():
        flow.show(step, X.T)
    assert [p.asnumpy().tolist() for p in step.get_parameters()] == before
    assert recording.events == []
    assert net.seen == [(5, 3), (3, 5)]  # the user's own list is never rewritten


def test_showing_uses_up_no_random_numbers():
    def output(shown):
        ms.set_seed(1)
        net = nn.Dropout(p=0.5).set_train()
        if shown:
            flow.show(net, X)
        return net(X).asnumpy().tolist()

    assert output(shown=True) == output(shown=False)


def test_without_an_example_there_are_no_shapes():
    picture = flow.show(Net()).drawing.svg()
    assert "head" in picture and "→" not in picture and "not called" not in picture
