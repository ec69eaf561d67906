"""Hands a chart the losses of a run that minimizes several."""

from teachflow.watching.losses import LossObserver
from teachflow_widgets.chart import Trend


def apart(run: LossObserver) -> list[Trend]:
    """Each loss by itself, or nothing if there is only one."""
    curves = run._curves if len(run._curves) > 1 else []
    return [Trend(curve.losses, curve.steps, curve.name) for curve in curves]
