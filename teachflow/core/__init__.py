"""How does a framework work? Read these files in order.

tensor.py    a value, known now or only when a Program runs
op.py        one kind of computation, and the one place where every op is applied
program.py   the list of nodes that ops are appended to
variable.py  a name whose value changes: a parameter, a counter
autodiff.py  walking a list of nodes backwards to get gradients
plan.py      running a list of nodes
executor.py  feeds in, fetches out

The other files serve these: errors, Places, and the means to watch a run.
"""
