"""Whole models, built from `nn`. Start with `gpt.py`."""

from teachflow.models.gpt import GPT

__all__ = ["GPT"]
