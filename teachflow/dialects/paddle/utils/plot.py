"""The learning curve of v2's notebooks, to which an event handler adds points."""

import io
import os

from teachflow.core.errors import UsageError, WrongTypeError, suggestion
from teachflow.core.source import ipython_shell
from teachflow.dialects.paddle._names import publish
from teachflow.files.reading import AnyPath, to_path
from teachflow.files.writing import write_file
from teachflow_widgets.translation import ptr

__all__ = ["Ploter"]


class Ploter:
    """One curve for each title."""

    def __init__(self, *titles: str) -> None:
        self._curves: dict[str, list[tuple[float, float]]] = {title: [] for title in titles}

    def append(self, title: str, step: float, value: float) -> None:
        if title not in self._curves:
            fix = suggestion(str(title), self._curves) or "Name every curve in Ploter(...)."
            raise UsageError(f"This Ploter has no curve {title!r}.", fix)
        try:
            self._curves[title].append((float(step), float(value)))
        except (TypeError, ValueError):
            raise WrongTypeError(
                f"A point is two numbers, not {step!r:.40} and {value!r:.40}.",
                "Pass event.cost, or one value from event.metrics.",
            ) from None

    def plot(self, path: AnyPath | None = None) -> None:
        """Save the picture or, in a notebook, replace the cell's output with it.

        A terminal gets the latest values. DISABLE_PLOT=True in the environment turns it off.
        """
        if os.environ.get("DISABLE_PLOT") == "True":
            return
        shell = ipython_shell()
        latest = ", ".join(f"{title}: {c[-1][1]:.4g}" for title, c in self._curves.items() if c)
        if path is not None:
            write_file(to_path(path), self._picture(to_path(path).suffix[1:].lower() or "png"))
        elif hasattr(shell, "kernel"):
            from IPython.display import display

            display({"image/png": self._picture("png"), "text/plain": latest}, raw=True, clear=True)
        else:
            print(latest)

    def reset(self) -> None:
        for curve in self._curves.values():
            curve.clear()

    def _picture(self, kind: str) -> bytes:
        from matplotlib.figure import Figure  # slow to import

        figure, picture = Figure(figsize=(6.4, 3.6), layout="constrained"), io.BytesIO()
        if kind not in figure.canvas.get_supported_filetypes():
            raise UsageError(f"A plot cannot be saved as {kind!r}.", "End its name with .png.")
        axes, drawn = figure.subplots(), {t: curve for t, curve in self._curves.items() if curve}
        lines = [axes.plot(*zip(*c), marker="o" * (len(c) < 30))[0] for c in drawn.values()]
        for label in axes.legend(lines, list(drawn)).get_texts():
            label.set_parse_math(False)
        axes.set_xlabel(ptr("an axis", "step"))
        figure.savefig(picture, format=kind)
        return picture.getvalue()


publish(globals())
