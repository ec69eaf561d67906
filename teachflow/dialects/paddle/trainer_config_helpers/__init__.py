"""The older layer library that Paddle v2 wraps. Programs reach into it only to start afresh."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.trainer_config_helpers import config_parser_utils

__all__ = ["config_parser_utils"]
publish(globals())
