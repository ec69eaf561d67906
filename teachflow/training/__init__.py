"""How does a network learn? It finds the slope of its loss, and steps down it.

gradients.py     `grad`, and `check_gradient` to test one
optimizers.py    SGD, Adam and the others: from gradients to better weights
parameters.py    a parameter's gradient, from those of the values that it had
restraints.py    clipping and weight decay, on the way to the optimizer
schedules.py     learning rates that fall
initializers.py  how large a weight should start
metrics.py       accuracy, precision and recall
parts.py         how a network finds its layers
parallel.py      training on several processes
tape_plans.py    a shortcut for a backward pass that repeats
"""
