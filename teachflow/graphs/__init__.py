"""Branches and loops inside a Program, and the tracing that turns a Python function into one.

body.py              the inside of a loop or a branch: a Block that can be called
branches.py          `cond`, an op that owns two of them
loops.py             `while`, an op that owns one
tracing.py           call a function once on symbolic tensors, and keep what it did
trace.py             what was kept, and the two ways to run it
function.py          a trace for each kind of call
jit.py               `teachflow.jit`, which never runs a stale one
rewriter.py          turn a function's `if`, `while` and `for` into calls
statements.py        what those calls do: plain Python, or a `cond` or a `while`
segments.py          nodes that the backward pass computes again, for `recompute`

The others serve them:

jumps.py             `break`, `continue` and `return` become flags
syntax.py            questions about a syntax tree, and new pieces for it
definitions.py       from a function to its source
recompiling.py       from that source to its rewritten twin
slots.py             how a traced branch or loop changes the user's variables
branch_variables.py  what they hold after a branch
loop_variables.py    what they hold from one turn of a loop to the next
snapshots.py         whether the Python values behind a trace are still the same
reach.py             which Python values those are
nests.py             tensors inside lists, tuples and dicts

Read `body.py` next.
"""
