"""Draws a language model as it reads (`unrolled.py`), and as it writes (`beam.py`).

Both are one wide picture, with a column for each word.
"""
