"""Draws a Chart as a matplotlib figure, which can be restyled for a report."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from teachflow_widgets.assets import light_theme
from teachflow_widgets.chart import Chart, Panel
from teachflow_widgets.curve import COLOURS, dashed, has_labels
from teachflow_widgets.translation import tr


def draw_figure(chart: Chart) -> Figure:
    heights = [2.8] + [1.8] * (len(chart.panels) - 1)
    figure = plt.figure(figsize=(7, sum(heights) + 0.4), layout="constrained")
    plt.close(figure)  # or a notebook would show it twice
    column = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, panel in zip(column, chart.panels):
        _plot(axes, panel)
    column[-1].set_xlabel(tr("training step"))
    return figure


def _plot(axes: Axes, panel: Panel) -> None:
    curves, theme = [], light_theme()
    for line, dashes in dashed(panel):
        style = (0, dashes) if dashes else "-"
        marker = "o" if len(line.values) == 1 else ""
        colour = theme["--tf-muted" if line.role == "earlier" else f"--{COLOURS[line.role]}"]
        curves += axes.plot(
            line.steps, line.values, color=colour, ls=style, marker=marker, label=line.name
        )
        if line.band and line.role == "loss":
            axes.fill_between(line.steps, *line.band, color=colour, alpha=0.2, lw=0)
    axes.set_title(panel.title, loc="left", parse_math=False)
    axes.set_title(panel.note, loc="right", fontsize="x-small")
    if panel.log_scale:
        axes.set_yscale("log")
    if panel.is_share:
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if curves and has_labels(panel):
        # Named afterwards, since matplotlib drops a name that starts with "_", as those of v2 do.
        legend = axes.legend(
            curves, ["line"] * len(curves), loc="upper left", bbox_to_anchor=(1, 1), frameon=False
        )
        for label, line in zip(legend.get_texts(), panel.lines):
            label.set(text=line.name, parse_math=False, fontsize="small")
