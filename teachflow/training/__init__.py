"""Training: finding the slope of a loss, and stepping down it.

gradients.py        `grad`, `gradients` and `no_grad`
backpropagation.py  the backward pass, as every dialect runs it
optimizer.py        from gradients to better weights
updating.py         one step, as every dialect's optimizer takes it
rules.py            SGD, Adam and the other rules, which `optimizers.py` offers as optimizers
loop.py             epochs of steps, as every dialect runs them
fitting.py          `fit` and `evaluate`

recomputing.py      `recompute`, which trades time for memory
callbacks.py        stopping early, and saving as training goes on
progress.py         the progress bar
checkpoints.py      a model and its optimizer in a file
checking.py         `check_gradient`
parameters.py       which parameters a loss depends on
clipping.py         clipping and weight decay, on the way to the update
rates.py            a learning rate in a variable
schedules.py        learning rates that change, along the curves of `decays.py`
metrics.py          accuracy, precision and recall
parallel.py         training on several processes
backward_plans.py   a shortcut for a backward pass that repeats
"""
