"""Annotated text: users' own files in every format, and the named datasets."""

from typing import TYPE_CHECKING

from latticener.data.writing import write_conll, write_jsonl
from latticener.lazy import importing

if TYPE_CHECKING:
    from latticener.data.reading import read_documents
    from latticener.data.splits import Splits, load_splits

__getattr__ = importing(
    __name__, {"read_documents": "reading", "Splits": "splits", "load_splits": "splits"}
)
__all__ = ["Splits", "load_splits", "read_documents", "write_conll", "write_jsonl"]
