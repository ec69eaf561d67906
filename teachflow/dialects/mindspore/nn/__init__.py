"""`mindspore.nn`: Cell, and the Cells that come ready made. Start with `cell.py`."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn._activations import *
from teachflow.dialects.mindspore.nn._arranging import *
from teachflow.dialects.mindspore.nn._containers import *
from teachflow.dialects.mindspore.nn._dense import *
from teachflow.dialects.mindspore.nn._distributed import DistributedGradReducer
from teachflow.dialects.mindspore.nn._normalization import *
from teachflow.dialects.mindspore.nn._pictures import *
from teachflow.dialects.mindspore.nn._recurrent import *
from teachflow.dialects.mindspore.nn._training import *
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.mindspore.nn.dynamic_lr import *
from teachflow.dialects.mindspore.nn.learning_rate_schedule import *
from teachflow.dialects.mindspore.nn.loss import *
from teachflow.dialects.mindspore.nn.metrics import *
from teachflow.dialects.mindspore.nn.optim import *

# Whatever is imported above is public, so a new name needs only its import.
publish(globals())
