"""Label files, told apart by their content."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sentiport.errors import SentiportError
from sentiport.formats import audit_book, files
from sentiport.formats.labels import conll, json_files, lines, pyabsa, semeval, sheets
from sentiport.formats.labels.checks import BadLabelError
from sentiport.formats.tables import BINARY_SIGNATURES
from sentiport.schema import Example, Place

LabelFiles = Place | Iterable[Place]


def read_label_files(paths: LabelFiles) -> list[Example]:
    several = [paths] if isinstance(paths, str | PathLike) else paths
    return [example for path in several for example in read_labels(Path(path))]


def read_labels(path: Path) -> list[Example]:
    try:
        examples = _examples(path)
    except BadLabelError as error:
        raise SentiportError(f"{path}, {error}.") from error
    if not any(example.is_labelled for example in examples):
        raise SentiportError(
            f'{path} has no labels that sentiport knows. Give a table a column named "sentiment" '
            'or "stars", or use JSON Lines such as {"text": "Superb.", "sentiment": "positive"}.'
        )
    if any(m.start == m.end and m.opinion for e in examples for m in e.mentions or ()):
        return [replace(example, implicit_labelled=True) for example in examples]
    return examples


def _examples(path: Path) -> list[Example]:
    if audit_book.is_audit(path):
        return sheets.read_audit(path)
    if path.suffix.lower() == ".zip":  # As doccano hands over its export.
        raise SentiportError(f"{path} is an archive. Unpack it, and give the label file inside.")
    content = files.read_bytes(path)
    if not content.startswith(BINARY_SIGNATURES):
        text = re.sub(r"\r\n?", "\n", files.decode(content, path))
        if (read := _reader_of(text)) and (examples := read(text)) is not None:
            return examples
    return sheets.read_table(path)


def _reader_of(content: str) -> Callable[[str], list[Example] | None] | None:
    """By the first line that is no comment. A sentence may open with "<", so XML comes last."""
    if re.match(r'\s*+\[?\s*+\{\s*+"', content):
        return json_files.read
    found = re.search(r"^(?!# (?!.*(?:####|\$T\$)))[^\S\n]*+(\S.*)", content, re.MULTILINE)
    opening = found[1].rstrip() if found else ""
    if "$T$" in opening:
        return pyabsa.read_apc
    if "####" in opening and (read := lines.reader_of(opening)):
        return read
    if conll.is_row(opening) or opening == "-DOCSTART-":
        return conll.read
    if pyabsa.is_atepc_row(opening):
        return pyabsa.read_atepc
    return semeval.read if re.match(r"<[?!\w]", opening) else None
