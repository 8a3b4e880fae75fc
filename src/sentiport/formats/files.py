"""A user's file as bytes or text."""

import gzip
import zlib
from pathlib import Path

import chardet

from sentiport.errors import SentiportError

MOST_BYTES = 2**31
# Left to choose among all code pages, the detector takes a curly apostrophe in English for some
# other language's letter. These are what spreadsheets save in the West.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if its name ends in .gz."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content: bytes = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise SentiportError(f"Cannot read {path}: {reason}. Check the file's name.") from error
    if len(content) > MOST_BYTES:
        raise SentiportError(f"{path} holds more than 2 GiB. Split it into smaller files.")
    return content


def decode(content: bytes, path: Path) -> str:
    found = chardet.detect(content, max_bytes=MOST_BYTES, include_encodings=_ENCODINGS)
    # These two bytes open UTF-8's quotation marks and dashes, and are nonsense in Windows-1252.
    if found["encoding"] == "Windows-1252" and b"\xe2\x80" in content:
        raise SentiportError(f"{path} mixes UTF-8 with another encoding. Save it as UTF-8.")
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise SentiportError(
            f"{path} is not text in a known encoding. Save it as UTF-8."
        ) from error
