"""mindspore.dataset.text: cut text into tokens (`_tokenizers.py`), number them (`_vocab.py`)."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.text._tokenizers import *
from teachflow.dialects.mindspore.dataset.text._tokens import *
from teachflow.dialects.mindspore.dataset.text._vocab import *

publish(globals())
