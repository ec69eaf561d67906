"""The two trained models that the lesson "Generating text" writes with.

Each has embeddings of 48 and one GRU of 128. The first is trained on `datasets.austen`, and the
second on `datasets.tang_couplets`. They are made by `lessons/make_checkpoint.py`.
"""

from pathlib import Path

PARAMETERS = Path(__file__).parent / "parameters.tar.gz"
VOCABULARY = Path(__file__).parent / "vocabulary.txt"

COUPLET_PARAMETERS = Path(__file__).parent / "couplet_parameters.tar.gz"
COUPLET_VOCABULARY = Path(__file__).parent / "couplet_vocabulary.txt"
