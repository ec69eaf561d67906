"""How does a framework work? These seven files are the whole idea.

tensor.py       a value, known now or only when a Program runs
op.py           one kind of computation, and the one place where every op is applied
program.py      the list of nodes that ops are appended to
variable.py     a name whose value changes: a parameter, a counter
autodiff.py     walking a list of nodes backwards to get gradients
plan.py         running a list of nodes
executor.py     feeds in, fetches out

The others serve them, and can wait until you wonder:

notation.py     +, * and @, which find their ops by name
methods.py      x.reshape(...), x.sum() and x[...], which do the same
habits.py       what to say to x.view(...), dim= and other habits from PyTorch
arguments.py    checks of counts, rates and choices
display.py      how a Program shows itself
codegen.py      the Python that a Plan becomes
eager.py        running one kernel now, on the right device
feeding.py      what may be fed, and what to say when it is wrong
literals.py     the 2 in `x * 2`
conversions.py  a tensor that is given to NumPy, or to float()
mode.py         what is open: a Program, a Place, a tape
journal.py      undoing a step that was cut short, or was only looked at
stepping.py     how the playground hears of an optimizer
place.py        NumPy on the CPU, or CuPy on a GPU
history.py      how a result outside any Program remembers its node
tape.py         the same, but only inside a `with`
grouping.py     which nodes make up one operator, layer or phase
pruning.py      a copy of a Program with fewer nodes
watch.py        how the views are told of each op
source.py       the user's file and line
statements.py   the statement on that line, without its neighbours
naming.py       how a value comes to go by the user's variable
errors.py       refusals that teach
session.py      seeds and names, and starting afresh

Read `tensor.py` next.
"""
