"""Paddle's data sets, read from files that you supply: `common.py` says where."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset import cifar, common, mnist, uci_housing

__all__ = ["cifar", "common", "mnist", "uci_housing"]
publish(globals())
