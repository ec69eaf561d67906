"""Grey pictures of clothes, uint8 [n, 28, 28], and their classes, uint8 [n]."""

from typing import Any

from teachflow.data.idx import file_names, read_mnist
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import cached

_SHA256 = {  # of the pictures, and of the labels
    "train": [
        "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
        "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
    ],
    "test": [
        "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
        "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
    ],
}


def load_data() -> Any:
    return _split("train"), _split("test")


def _split(split: str) -> tuple[Any, Any]:
    files = zip(file_names(split), _SHA256[split])
    return read_mnist(*(cached(name, sha256, f"fashion-mnist/{name}") for name, sha256 in files))


__all__ = ["load_data"]
publish(globals())
