"""Exports a model as an ONNX file: its ops in a standard spelling, and its weights.

export.py      `teachflow.export_onnx`: choose the nodes, translate them, check and write the file
graph.py       the ONNX graph while it grows
arithmetic.py  what ONNX calls each op. A rule takes the graph, then the op's inputs and settings
reductions.py  the same for sums, extremes and rankings
shapes.py      for the ops that move and make elements
layers.py      and for convolution, pooling, normalization and quantization
"""
