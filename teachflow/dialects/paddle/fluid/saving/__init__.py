"""Saving in real Paddle's formats, so that either can load what the other wrote.

schema.py      the protobuf messages in its files
tensors.py     the bytes of one value
variables.py   a folder of values: parameters, or a whole checkpoint
state.py       the same values as two pickles
inference.py   a folder of values, plus `__model__`: the operators that predict
exporting.py   from a Program to `__model__`
importing.py   and back
attributes.py  an operator's settings, both ways
"""
