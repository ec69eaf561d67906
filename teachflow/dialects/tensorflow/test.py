"""`tf.test`: the older ways to ask whether there is a GPU."""

from teachflow.core.place import gpu_count
from teachflow.dialects.tensorflow._names import publish


def is_gpu_available() -> bool:
    return gpu_count() > 0


def gpu_device_name() -> str:
    return "/device:GPU:0" if gpu_count() else ""


__all__ = ["gpu_device_name", "is_gpu_available"]
publish(globals())
