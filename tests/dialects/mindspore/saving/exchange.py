"""Runs on real MindSpore or on teachflow: `exchange.py save FOLDER`, or `exchange.py check FOLDER`.

One side trains for two steps, saves, and trains on. The other must resume to the same weights.
"""

import sys
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import Parameter, Tensor, nn

RATES = [0.3, 0.2, 0.1, 0.05]
OPTIMIZERS = {
    "sgd": lambda p: nn.SGD(p, RATES, momentum=0.9, dampening=0.5, weight_decay=0.1),
    "momentum": lambda p: nn.Momentum(p, 0.1, 0.9, weight_decay=0.1, loss_scale=2.0),
    "adam": lambda p: nn.Adam(p, nn.ExponentialDecayLR(0.1, 0.5, 2), weight_decay=0.1),
    "adam_weight_decay": lambda p: nn.AdamWeightDecay(p, 0.1, weight_decay=0.1),
    "rmsprop": lambda p: nn.RMSProp(p, momentum=0.5, centered=True),
    "adagrad": lambda p: nn.Adagrad(p, learning_rate=0.5, weight_decay=0.1),
    "groups": lambda p: nn.Momentum(
        [
            {"params": p[1:], "lr": RATES},
            {"params": p[:1], "weight_decay": 0.5, "grad_centralization": True},
            {"order_params": p},
        ],
        0.1,
        0.9,
    ),
}
ARRAYS = {
    kind: np.arange(6).reshape(2, 3).astype(kind)
    for kind in ["bool", "int8", "uint8", "int32", "int64", "float16", "float32", "float64"]
}
EXTRAS = {"epoch": 3, "rate": 0.5, "note": "三 epochs"}


class Fit(nn.Cell):
    def __init__(self):
        super().__init__()
        self.w = Parameter(Tensor([[1.0, -2.0], [0.5, 3.0]]), name="w")
        self.gamma = Parameter(Tensor([0.5, 2.0]), name="gamma")

    def construct(self, x):
        error = self.w * self.gamma - x
        return (error * error).mean()


def trainer(name):
    net = Fit()
    return nn.TrainOneStepCell(net, OPTIMIZERS[name](net.trainable_params()))


def two_steps(step):
    for _ in range(2):
        step(Tensor([1.0, -1.0]))
    return np.concatenate([p.asnumpy().ravel() for p in step.network.trainable_params()])


def save(folder):
    folder.mkdir(parents=True, exist_ok=True)
    expected = {}
    for name in OPTIMIZERS:
        two_steps(step := trainer(name))
        ms.save_checkpoint(step, str(folder / name))
        expected[name] = two_steps(step)
    np.savez(folder / "expected.npz", **expected)
    values = [{"name": name, "data": Tensor(array)} for name, array in ARRAYS.items()]
    ms.save_checkpoint(values, str(folder / "kinds"), append_dict=EXTRAS, crc_check=True)


def check(folder):
    for name, expected in np.load(folder / "expected.npz").items():
        saved, step = ms.load_checkpoint(str(folder / f"{name}.ckpt")), trainer(name)
        assert ms.load_param_into_net(step, saved) == ([], []), (name, list(saved))
        np.testing.assert_allclose(two_steps(step), expected, rtol=1e-4, err_msg=name)
        two_steps(step := trainer(name))
        np.testing.assert_allclose(two_steps(step), expected, rtol=1e-4, err_msg=name)
    saved = ms.load_checkpoint(str(folder / "kinds.ckpt"), crc_check=True)
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(saved[name].asnumpy(), array, strict=True)
    assert [saved["epoch"].asnumpy(), saved["rate"].asnumpy(), saved["note"]] == [*EXTRAS.values()]


if __name__ == "__main__":
    {"save": save, "check": check}[sys.argv[1]](Path(sys.argv[2]))
