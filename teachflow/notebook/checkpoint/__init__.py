"""The trained model that the lesson "Generating text" writes with.

It has embeddings of 48 and one GRU of 128, and has read `datasets.austen`. It is made by
`lessons/make_checkpoint.py`.
"""

from pathlib import Path

PARAMETERS = Path(__file__).parent / "parameters.tar.gz"
VOCABULARY = Path(__file__).parent / "vocabulary.txt"
