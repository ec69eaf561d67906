"""How does a model get to disk and back, when saves get killed and files come from strangers?

reading.py    reads that check before they trust
writing.py    saves that happen completely or not at all
pickles.py    pickles that hold arrays, and cannot run code
messages.py   protobuf messages, from a table of their fields
programs.py   `teachflow.save` and `teachflow.load`
encoding.py   a Program as plain data, for `save`
decoding.py   and back again, for `load`
events.py     scalars, histograms and images for TensorBoard
ranks.py      which process of an `mpiexec` job may write a path

The first four know no framework's format: each dialect builds its own on them.
"""
