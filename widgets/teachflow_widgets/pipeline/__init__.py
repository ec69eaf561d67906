"""Draws a pipeline: stages down the left, and beside each arrow the samples that took it.

`model.py` is what the view is told. `chips.py` draws one element, `lanes.py` places them all, and
`draw.py` adds the stages and the controls. `words.py` says what happens at each step.
"""
