"""How does a network learn? `gradients.py` finds the slope, and `optimizers.py` steps down it."""
