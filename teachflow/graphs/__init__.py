"""How does a Program decide and repeat, and how does a Python function become one?

body.py, branches.py, loops.py   `cond` and `while`: ops that own Blocks
tracing.py                       call a function once on symbolic tensors, and keep what it did
trace.py                         what was kept, and the two ways to run it
rewriter.py, jumps.py            turn a function's `if`, `while` and `for` into calls
statements.py                    what those calls do: plain Python, or a `cond` or a `while`
"""
