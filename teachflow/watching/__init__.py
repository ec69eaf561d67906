"""Observers, which the core tells of every op, and which keep what ran as plain data.

recording.py  keeps each op with its values, for the stepper to replay
steps.py      groups nodes into the operators that a reader sees, each with its formula
naming.py     finds names for eager tensors, which have none
profiling.py  adds up time and memory
memory.py     follows each array from its birth until it is freed
losses.py     hears only of the losses, and tells them apart, for the live curve
health.py     measures each layer, for a step now and then
layers.py     says which layer a parameter belongs to
keeping.py    records each training step, and keeps a few
hindsight.py  finds in a kept step its layers' values, and the op that made a spike
numerics.py   finds the op that first makes a NaN

Nothing here changes a result, and nothing here draws: that is the job of `views/`.
"""
