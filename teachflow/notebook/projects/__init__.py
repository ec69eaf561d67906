"""The small framework that a student builds in the projects, and its link to teachflow's views.

Each project imports the finished code of those before it. Reading that gives the answers away.

autodiff.py        tensors, ops and backpropagation
modules.py         layers, a loss, optimizers and the training loop
convolution.py     convolution and max pooling
attention.py       attention and a small GPT

These three are not part of the framework:

views.py           shows a student's graph in the stepper, and their loss in the live curve
gradient_check.py  finds a wrong gradient
stages.py          tells whether a stage has been written yet
"""

from teachflow.notebook.projects.stages import ready
from teachflow.notebook.projects.views import draw, report_loss, step_through

__all__ = ["draw", "ready", "report_loss", "step_through"]
