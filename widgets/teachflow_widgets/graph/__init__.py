"""How does a list of ops become a graph that can be read at a glance?

The forward pass runs down the left and the backward pass climbs back up on the right, each
gradient op level with the op that it differentiates: a U. Read the files in this order:

    model.py    what is drawn: ops and values
    plan.py     what goes beside what
    layout.py   where exactly, according to Graphviz
    labels.py   where a label is clear of the wires
    shapes.py   the look of one op, value or arrow
    draw.py     the whole picture
"""
