"""Where do samples come from? `datasets.py` has real ones, and `pipeline.py` moves them along."""
