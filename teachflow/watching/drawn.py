"""How does what was watched show itself? It imports the views, but only when it is asked to."""

from os import PathLike
from typing import Any


class Drawn:
    def save(self, path: str | PathLike[str]) -> None:
        """Write the view as a page that works offline (.html), or as a picture (.svg, .png)."""
        from teachflow.notebook.show import show

        show(self).save(path)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from teachflow.notebook.show import show

        return show(self)._repr_mimebundle_(**options)
