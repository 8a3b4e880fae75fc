"""A user's file as bytes or text, whole or as a stream."""

import gzip
import hashlib
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

import chardet

from sentiport.errors import SentiportError

STANDARD_INPUT = Path("-")
MOST_BYTES = 2**30  # Of what has to be read whole.
# Reviews shrink to a third or a tenth when packed. A small file may shrink as it likes.
_MOST_SHRINKING, _SMALL = 200, 2**28
_BLOCK = 2**20
# Left to choose among all code pages, the detector takes a curly apostrophe in English for some
# other language's letter. These are what spreadsheets save in the West.
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = ["Windows-1252", "MacRoman"]
# A Mac's apostrophe, closing quote or é. Windows reads them as capitals in the middle of a word.
_OF_A_MAC = re.compile(rb"[a-z][\xd5\xd3\x8e]")


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """The content, unpacked if it is gzip, as a stream that can seek; and the file's SHA-256."""
    try:
        with ExitStack() as stack:
            piped = path == STANDARD_INPUT
            file = sys.stdin.buffer if piped else stack.enter_context(path.open("rb"))
            if piped or not file.seekable():
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(file, copy)
                file = copy
            digest = hashlib.sha256()
            for block in blocks(file):
                digest.update(block)
            if opening(file, 2) == b"\x1f\x8b":
                packed, file = file, cast("io.BufferedRandom", gzip.GzipFile(None, "rb", 0, file))
                for _ in blocks(file):
                    check_unpacked(path, file.tell(), packed.tell())
                file.seek(0)
            yield file, digest.hexdigest()
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        way_out = "Check the file's name" if getattr(error, "filename", None) else "Get it again"
        raise SentiportError(f"Cannot read {name_of(path)}: {reason}. {way_out}.") from error


def check_unpacked(path: Path, size: int, packed_size: int) -> None:
    if size > max(_SMALL, _MOST_SHRINKING * packed_size):
        raise SentiportError(
            f"{name_of(path)} unpacks to over {_MOST_SHRINKING} times its size, which reviews "
            "do not. If it is sound, save it as plain CSV."
        )


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(_BLOCK), b"")


def opening(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    content = file.read(size)
    file.seek(0)
    return content


def read_bytes(path: Path) -> bytes:
    with opened(path) as (file, _):
        return whole(file, path)


def whole(file: IO[bytes], path: Path) -> bytes:
    if file.seek(0, io.SEEK_END) > MOST_BYTES:
        raise SentiportError(f"{name_of(path)} holds more than 1 GiB. Split it into smaller files.")
    file.seek(0)
    return file.read()


def decode(content: bytes, path: Path) -> str:
    with as_text(io.BytesIO(content), path) as text:
        return text.read()


@contextmanager
def as_text(file: IO[bytes], path: Path) -> Iterator[IO[str]]:
    """With line ends as they were saved."""
    # Plain ASCII says nothing about the encoding.
    non_ascii = next((block for block in blocks(file) if not block.isascii()), None)
    sample = non_ascii + file.read(100) if non_ascii else opening(file, _BLOCK)
    likely = _UNICODE + (_CODE_PAGES if _OF_A_MAC.search(sample) else _CODE_PAGES[:1])
    encoding = chardet.detect(sample, max_bytes=2 * _BLOCK, include_encodings=likely)["encoding"]
    # These two bytes open UTF-8's quotation marks and dashes, and are nonsense in a code page.
    if encoding in _CODE_PAGES and any(b"\xe2\x80" in block for block in blocks(file)):
        raise SentiportError(
            f"{name_of(path)} mixes UTF-8 with another encoding. Save it as UTF-8."
        )
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding or "utf-8", newline="") as text:
            yield text
    except UnicodeError as error:
        raise SentiportError(
            f"{name_of(path)} is not text in one known encoding. Save it as UTF-8."
        ) from error
