"""mindspore.dataset.text: cut text into tokens (`_tokenizers.py`), number them (`_vocab.py`)."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.text._tokenizers import (
    BasicTokenizer,
    BertTokenizer,
    NormalizeForm,
    PythonTokenizer,
    UnicodeCharTokenizer,
    WhitespaceTokenizer,
    WordpieceTokenizer,
)
from teachflow.dialects.mindspore.dataset.text._tokens import (
    AddToken,
    Ngram,
    SlidingWindow,
    ToNumber,
    Truncate,
    to_bytes,
    to_str,
)
from teachflow.dialects.mindspore.dataset.text._vocab import Lookup, Vocab

__all__ = [
    "AddToken", "BasicTokenizer", "BertTokenizer", "Lookup", "Ngram", "NormalizeForm",
    "PythonTokenizer", "SlidingWindow", "ToNumber", "Truncate", "UnicodeCharTokenizer", "Vocab",
    "WhitespaceTokenizer", "WordpieceTokenizer", "to_bytes", "to_str",
]  # fmt: skip
publish(globals())
