"""Says which layer a parameter belongs to, in any dialect."""

from collections import Counter

from teachflow.core.variable import Variable
from teachflow.watching.losses import numbered


class Layers(dict[Variable, str]):
    """The name of each parameter's layer, in the order that they were met."""

    def __init__(self) -> None:
        self._name_counts: Counter[str] = Counter()

    def meet(self, parameter: Variable, caller: str, latest: Variable | None) -> None:
        """`fc_0.w_0` is of the layer `fc_0`. Without a dot, a bias joins the matrix before it.

        `caller` is the layer of the op that reads it, and `latest` the parameter read before.
        """
        layer = parameter.name.rpartition(".")[0]
        if caller and ("/" in parameter.name or getattr(parameter, "_goes_by_path", False)):
            layer = caller.replace(": ", ".")  # two Modules may both have a `0.weight`
        elif not layer and latest is not None and parameter.ndim < 2 <= latest.ndim:
            layer = self[latest]
        elif not layer:
            layer = numbered(parameter.name, self._name_counts)
        self[parameter] = layer
