"""Turns plain data into pictures.

Nothing here knows about teachflow. Each view is a function from lists, strings and NumPy arrays
to a `Drawing`, which can be a notebook output, a web page, an SVG or a PNG.

Read `drawing.py` first, then `curve.py`, the simplest view.
"""
