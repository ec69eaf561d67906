"""mindspore.dataset: rows of named columns, on the stages of `teachflow/data`.

Start with `_dataset.py`.
"""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import config, text, transforms, vision
from teachflow.dialects.mindspore.dataset._batching import BatchInfo
from teachflow.dialects.mindspore.dataset._dataset import Dataset
from teachflow.dialects.mindspore.dataset._dataset import zip_datasets as zip
from teachflow.dialects.mindspore.dataset._files_objects import *
from teachflow.dialects.mindspore.dataset._files_packed import *
from teachflow.dialects.mindspore.dataset._files_pictures import *
from teachflow.dialects.mindspore.dataset._lines import *
from teachflow.dialects.mindspore.dataset._sampling import *
from teachflow.dialects.mindspore.dataset._sources import *

publish(globals())

from teachflow.dialects.mindspore.mindrecord import MindDataset  # noqa: E402  (it only refuses)
