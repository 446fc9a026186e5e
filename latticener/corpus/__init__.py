"""Annotated text: users' own files in every format, and the named datasets."""

from latticener.corpus.reading import read_documents
from latticener.corpus.splits import Splits, load_splits
from latticener.corpus.writing import write_conll, write_csv, write_jsonl

__all__ = ["Splits", "load_splits", "read_documents", "write_conll", "write_csv", "write_jsonl"]
