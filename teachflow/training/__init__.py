"""How does a network learn? It finds the slope of its loss, and steps down it.

gradients.py    `grad`, `gradients` and `no_grad`
optimizer.py    from gradients to better weights
updating.py     one step, as every dialect's optimizer takes it
rules.py        SGD, Adam and the other rules, which `optimizers.py` makes into optimizers
loop.py         epochs of steps, and what a callback is told
fitting.py      `fit` and `evaluate`

callbacks.py    stopping early, checkpoints, the progress bar
checkpoints.py  a model and its optimizer in a file
checking.py     `check_gradient`
parameters.py   a parameter's gradient, from those of the values that it had
clipping.py     clipping and weight decay, on the way to the update
rates.py        a learning rate in a variable
schedules.py    learning rates that change, along the curves of `decays.py`
metrics.py      accuracy, precision and recall
parallel.py     training on several processes
backpropagation.py  the backward pass, with `backward_plans.py` as a shortcut
"""
