"""How does a Program decide and repeat? With ops that own Blocks: see `loops.py`, `branches.py`."""
