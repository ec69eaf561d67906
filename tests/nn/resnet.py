"""ResNet-18 for `teachflow.nn` or `torch.nn`, with the names that timm's weights have.

Under PyTorch, `python resnet.py model.safetensors` records its outputs in `resnet.npy`.
"""

import sys
from collections import OrderedDict
from pathlib import Path

import numpy as np

RECORDED = Path(__file__).with_suffix(".npy")


def pictures():
    rows, columns = np.mgrid[:224, :224]
    waves = [np.sin(rows / (3 + n)) + np.cos(columns / (9 - n)) for n in range(6)]
    return np.float32(waves).reshape(2, 3, 224, 224)


def resnet18(nn):
    class Block(nn.Module):
        def __init__(self, before, after):
            super().__init__()
            stride = after // before
            self.conv1 = nn.Conv2d(before, after, 3, stride, 1, bias=False)
            self.conv2 = nn.Conv2d(after, after, 3, 1, 1, bias=False)
            self.bn1, self.bn2, self.relu = nn.BatchNorm2d(after), nn.BatchNorm2d(after), nn.ReLU()
            shrink = nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)
            self.downsample = nn.Sequential(*shrink) if stride > 1 else nn.Identity()

        def forward(self, x):
            y = self.relu(self.bn1(self.conv1(x)))
            return self.relu(self.bn2(self.conv2(y)) + self.downsample(x))

    parts = OrderedDict(conv1=nn.Conv2d(3, 64, 7, 2, 3, bias=False), bn1=nn.BatchNorm2d(64))
    parts.update(relu=nn.ReLU(), maxpool=nn.MaxPool2d(3, 2, 1))
    for n, (before, after) in enumerate([(64, 64), (64, 128), (128, 256), (256, 512)], 1):
        parts[f"layer{n}"] = nn.Sequential(Block(before, after), Block(after, after))
    parts.update(pool=nn.AdaptiveAvgPool2d(1), flatten=nn.Flatten(), fc=nn.Linear(512, 1000))
    return nn.Sequential(parts)


if __name__ == "__main__":
    import torch
    from safetensors.torch import load_file

    model = resnet18(torch.nn).eval()
    model.load_state_dict(load_file(sys.argv[1]))
    np.save(RECORDED, model(torch.tensor(pictures())).detach().numpy())
