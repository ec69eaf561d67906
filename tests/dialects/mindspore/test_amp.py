"""The step that drops an overflow, which the real MindSpore does not offer on a CPU."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Tensor, amp, nn


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
def test_a_step_that_overflows_is_dropped_and_the_scale_shrinks(mode):
    ms.set_context(mode=mode)
    net, manager = nn.Dense(1, 1, "ones", has_bias=False), amp.DynamicLossScaleManager(2**16)
    optimizer = nn.SGD(net.trainable_params(), 0.25)
    step = amp.build_train_network(net, optimizer, nn.MSELoss(), "O2", loss_scale_manager=manager)
    seen = []
    for _ in range(3):
        _, overflowed, scale = step(Tensor([[1.0]]), Tensor([[0.0]]))
        seen.append((overflowed.item(), scale.item(), net.weight.item()))
    assert seen == [(True, 2**16, 1), (True, 2**15, 1), (False, 2**14, 0.5)]


def test_a_model_in_mixed_precision_learns_what_one_in_float32_does():
    x = np.linspace(-1, 1, 8, dtype="float32")[:, None]
    data, weights = ms.dataset.NumpySlicesDataset((x, 3 * x), shuffle=False).batch(4), []
    for level in ("O0", "O3"):
        net = nn.Dense(1, 1, "ones", "zeros")
        model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()), amp_level=level)
        model.train(3, data)
        weights.append(net.weight.item())
        assert model.predict(Tensor(x)).dtype is ms.float32
    assert weights[0] != weights[1]
    assert_allclose(*weights, rtol=1e-2)
