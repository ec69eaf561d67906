"""Turns a list of ops into a graph that can be read at a glance.

The forward pass runs down the left and the backward pass climbs back up on the right, each
gradient op level with the op that it differentiates: a U. Read the files in this order:

    model.py    what is drawn: ops and values
    runs.py     which ops of a large graph belong together
    folding.py  how each such group becomes a box
    panels.py   how like groups share the picture that they open to
    plan.py     what goes beside what
    layout.py   where exactly, according to Graphviz
    labels.py   where a label is clear of the wires
    shapes.py   the look of one op, value or arrow
    controls.py the buttons and the panel
    draw.py     the whole picture
"""
