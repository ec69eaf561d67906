"""`mindspore.communication`: the processes of a job. `context.py` says how they train."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.communication import management
from teachflow.dialects.mindspore.communication.management import get_group_size, get_rank, init

__all__ = ["get_group_size", "get_rank", "init", "management"]
publish(globals())
