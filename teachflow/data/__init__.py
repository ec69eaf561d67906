"""Samples, and how they reach a model.

`dataset.py` has Dataset, and `pipeline.py` the stages under it and under every dialect's own.
`datasets.py` has the real data sets that come with teachflow.
"""

from teachflow.data.dataset import Dataset

__all__ = ["Dataset"]
