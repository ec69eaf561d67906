"""`mindspore.nn`: Cell, and the Cells that come ready made. Start with `cell.py`."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn._dense import Dense
from teachflow.dialects.mindspore.nn.cell import Cell

# Whatever is imported above is public, so a new name needs only its import.
publish(globals())
