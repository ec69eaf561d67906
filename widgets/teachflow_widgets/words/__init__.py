"""How is a language model drawn? As it reads (`unrolled.py`), and as it writes (`beam.py`).

Both are one wide picture, with a column for each word.
"""
