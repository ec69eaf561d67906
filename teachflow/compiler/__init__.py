"""Rewrites a Program into one that gives the same results for less work. Read in this order:

optimizing.py  `optimize`, which runs the passes one after another
passes.py      prune, fold and merge
fusing.py      fuse, and the op that runs a chain of elementwise ops
rewriting.py   what every pass is made with: `rewrite`, `is_pure` and `number`
"""

from teachflow.compiler.fusing import fuse
from teachflow.compiler.optimizing import optimize
from teachflow.compiler.passes import fold, merge, prune
from teachflow.compiler.rewriting import is_pure, number, rewrite

__all__ = ["fold", "fuse", "is_pure", "merge", "number", "optimize", "prune", "rewrite"]
