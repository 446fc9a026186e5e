"""The files that are mistaken for text, told by their first bytes."""

import re

from latticener.errors import InputError

_UNPACK = "Unpack it, and name what is inside"
_SAVE = "Save its content as text, CSV or JSONL"
_EXPORT = "Export vectors as gensim's save_word2vec_format does, and anything else as JSONL"
_KINDS = {
    rb"PK\x03\x04": ("a zip archive or an Office file", f"{_UNPACK}, or save it as CSV or text"),
    rb"\xd0\xcf\x11\xe0": ("an Office file", _SAVE),
    rb"%PDF-\d": ("a PDF file", _SAVE),
    rb".{257}ustar[ \0]": ("a tar archive", _UNPACK),
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": ("a compressed file", _UNPACK),
    rb"PAR1\x15": ("a Parquet file", f"{_SAVE}, with pandas for example"),
    rb"ARROW1\0|\xff\xff\xff\xff": ("an Arrow file", f"{_SAVE}, with Dataset.to_json for example"),
    rb"SQLite format 3\0": ("an SQLite database", _SAVE),
    rb"x\x9c": ("zlib data, such as a spaCy DocBin", "Write each Doc's to_json() on a line"),
    rb"\xba\x16\x4f\x2f": ("a fastText model", "Use the .vec file that comes with it"),
    rb"\x93NUMPY": ("a NumPy array, which holds no words", _EXPORT),
    rb"\x80[\x02-\x05]": ("a pickle", _EXPORT),
    rb"version https://git-lfs": ("a Git LFS pointer", "Fetch the real file with git lfs pull"),
}


def refuse_binary(head: bytes, name: str) -> None:
    for opening, (kind, remedy) in _KINDS.items():
        if re.match(opening, head, re.DOTALL):
            raise InputError(f"this is {kind}", remedy, path=name)
