import numpy as np

from teachflow.dialects.paddle import fluid


def test_reset_clears_a_subclass_that_has_seen_nan():
    metric = fluid.metrics.MetricBase()
    vars(metric).update(count=3, total=float("nan"), sums=np.array([np.inf]), seen={"a": 1})
    metric.reset()
    assert (metric.count, metric.total, metric.sums.tolist(), metric.seen) == (0, 0, [0], None)
