"""Data sets, readers of their files, and the pipeline that brings samples to a model.

`datasets.py` has the real ones that teachflow ships. `pipeline.py` is how they travel.
"""
