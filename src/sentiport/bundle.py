"""A model folder: save, load, check."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sentiport import folders
from sentiport.errors import SentiportError
from sentiport.schema import Place
from sentiport.version import __version__

FORMAT = 1
MANIFEST = "manifest.json"
CARD = "README.md"
NETWORK = "network.onnx"

_SUFFIXES = (".onnx", ".json", ".npy", ".safetensors")
_OPENING = 256
# A pickle as Python saves it, in torch's archive, or as NumPy's array of objects.
_PICKLE = re.compile(
    rb"\x80[\x02-\x05][\x95c}\]()]|PK\x03\x04.*data\.pkl|\x93NUMPY.*'\|O'", re.DOTALL
)
# ONNX Runtime would read the file that a tensor's "location" names. In protobuf that key follows
# its length, whose last byte is 8 or, if it is padded, 0.
_EXTERNAL_DATA = (b"\x08location", b"\x00location")


@dataclass(frozen=True)
class Bundle:
    """Everything that a model is made of, held in memory."""

    method: str
    settings: dict[str, Any]
    files: dict[str, bytes]
    card: str = ""

    @property
    def id(self) -> str:
        """Differs between models that could answer differently."""
        parts = [json.dumps(self.settings, sort_keys=True), *map(_sha256, self.files.values())]
        return _sha256("".join(sorted(parts)).encode())[:16]

    def save(self, folder: Path) -> None:
        manifest = {
            "sentiport": __version__,
            "format": FORMAT,
            "method": self.method,
            "settings": self.settings,
            "files": {name: _sha256(content) for name, content in self.files.items()},
        }
        texts = {CARD: self.card, MANIFEST: json.dumps(manifest, indent=2) + "\n"}
        encoded = {name: text.encode() for name, text in texts.items()}
        folders.write_folder(folder, self.files | encoded, MANIFEST)

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        try:
            if not (folder / MANIFEST).exists():
                cause = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
                raise SentiportError(
                    f"{folder} is not a model folder: {cause}. "
                    "Give a folder written by sentiport train or adapt."
                )
            for path in folder.iterdir():
                if path.is_file() and not path.is_symlink():
                    with path.open("rb") as file:
                        _refuse_pickle(folder, path.name, file.read(_OPENING))
            return cls.read(folder, partial(_file_in, folder))
        except OSError as error:
            raise SentiportError(f"Cannot read {error.filename}: {error.strerror}.") from error

    @classmethod
    def read(cls, place: Place, fetch: Callable[[str], bytes | None]) -> "Bundle":
        """The model whose files `fetch` gives by name, or None for one that is not there."""
        manifest = _manifest(place, fetch(MANIFEST) or b"")
        files = {
            name: _verified(place, name, fetch(name), sha256)
            for name, sha256 in manifest["files"].items()
        }
        # The card is for people, who may edit it, so it has no checksum.
        card = (fetch(CARD) or b"").decode(errors="replace")
        return cls(manifest["method"], manifest["settings"], files, card)


def damaged(place: Place, cause: str) -> SentiportError:
    return SentiportError(f"The model {place} is damaged: {cause}. Copy or train it again.")


def _unsafe(place: Place, cause: str) -> SentiportError:
    return SentiportError(
        f"The model {place} is refused: {cause}. Use only the files that sentiport saved."
    )


def _manifest(place: Place, content: bytes) -> dict[str, Any]:
    try:
        manifest = json.loads(content)
    except (ValueError, RecursionError):
        manifest = None
    match manifest:
        case {"sentiport": _, "format": int(version)} if version > FORMAT:
            raise SentiportError(
                f"{place} has model format {version}, newer than this "
                f"version's {FORMAT}. Upgrade sentiport."
            )
        case {"format": int(), "method": str(), "settings": dict(), "files": dict(files)}:
            for name in files:
                if not re.fullmatch(r"\w[\w.-]{0,100}", name):
                    raise _unsafe(place, f"{name!r:.100} lies outside it")
                if not name.endswith(_SUFFIXES):
                    raise _unsafe(place, f"{name} is no ONNX, JSON or array file")
            return dict(manifest)
    raise damaged(place, f"{MANIFEST} is not valid")


def _file_in(folder: Path, name: str) -> bytes | None:
    path = folder / name
    if not path.is_file():
        return None
    if path.resolve().parent != folder.resolve():
        raise _unsafe(folder, f"{name} is a link to outside it")
    return path.read_bytes()


def _verified(place: Place, name: str, content: bytes | None, sha256: str) -> bytes:
    if content is None:
        raise damaged(place, f"{name} is missing")
    _refuse_pickle(place, name, content[:_OPENING])
    if _sha256(content) != sha256:
        raise damaged(place, f"{name} has changed since it was saved")
    if name.endswith(".onnx") and any(key in content for key in _EXTERNAL_DATA):
        raise _unsafe(place, f"{name} takes its weights from outside itself")
    return content


def _refuse_pickle(place: Place, name: str, opening: bytes) -> None:
    if name.endswith((".pkl", ".pickle", ".joblib")) or _PICKLE.match(opening):
        raise _unsafe(place, f"{name} is a pickle, which could run any code")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
