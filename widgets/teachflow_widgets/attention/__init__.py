"""Draws attention: every head, one head's weights word by word, and the arithmetic of one weight.

`model.py` has the data, `draw.py` puts the view together, and `board.py` and `overview.py` draw its
two pictures. `packing.py` prepares the numbers for `static/attention.js`.
"""
