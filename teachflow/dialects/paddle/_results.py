"""An array of shape [1] that `float(cost)` accepts, as NumPy once did and tutorials expect."""

from typing import Any

import numpy as np


class Result(np.ndarray[Any, Any]):
    """A plain array in every way, except that one element converts to a number."""

    def __float__(self) -> float:
        return float(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def _number(self) -> Any:
        plain = np.asarray(self)
        return plain.reshape(()) if self.size == 1 else plain

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.view(Result) if array.ndim else np.asarray(array)[()]

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)
