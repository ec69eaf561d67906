"""Where do samples come from, and how do they reach a model?

`datasets.py` has the real ones that teachflow ships. `pipeline.py` is how they travel.
"""
