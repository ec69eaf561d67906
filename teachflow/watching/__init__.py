"""What can be learnt by watching a run? The core tells of every op, and these files listen.

recording.py  keeps each op with its values, for the stepper to replay
steps.py      groups nodes into the operators that a reader sees, each with its formula
naming.py     finds names for eager tensors, which have none
profiling.py  adds up time and memory
losses.py     hears only of the loss, for the live curve
drawn.py      lets a recording or a profile display and save itself

Nothing here changes a result, and nothing here draws: that is the job of `notebook/`.
"""
