"""The arithmetic: arrays in, arrays out, with one module for each family.

A kernel takes its array module, `xp`, from its data, so the same lines run on NumPy and on CuPy.
It never writes to an array that it was given. Start with `elementwise.py`.
"""
