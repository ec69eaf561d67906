"""`View`, which makes a drawing of your own display and save itself."""

from teachflow.views.show import View

__all__ = ["View"]
