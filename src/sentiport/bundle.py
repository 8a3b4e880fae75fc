"""A model folder: save, load, check."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentiport import folders
from sentiport.errors import SentiportError
from sentiport.version import __version__

FORMAT = 1
MANIFEST = "manifest.json"
CARD = "README.md"
NETWORK = "network.onnx"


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
        if not (folder / MANIFEST).is_file():
            raise SentiportError(
                f"{folder} is not a model folder: it has no {MANIFEST}. "
                "Give a folder written by sentiport train or adapt."
            )
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise SentiportError(
                    f"{folder} has model format {manifest['format']}, newer than this "
                    f"version's {FORMAT}. Upgrade sentiport."
                )
            files = {name: _verified(folder, name, sha) for name, sha in manifest["files"].items()}
            # The card is for people, who may edit it, so it has no checksum.
            card = _inside(folder, CARD)
            card_text = card.read_text("utf-8", errors="replace") if card.is_file() else ""
            return cls(manifest["method"], manifest["settings"], files, card_text)
        except OSError as error:
            raise damaged(folder, f"{error.filename} cannot be read") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise damaged(folder, f"{MANIFEST} is not valid") from error


def damaged(folder: Path, cause: str) -> SentiportError:
    return SentiportError(f"The model {folder} is damaged: {cause}. Copy or train it again.")


def _inside(folder: Path, name: str) -> Path:
    path = folder / name
    if path.name != name or path.resolve().parent != folder.resolve():
        raise damaged(folder, f"{name} lies outside it")
    return path


def _verified(folder: Path, name: str, sha256: str) -> bytes:
    content = _inside(folder, name).read_bytes()
    if _sha256(content) != sha256:
        raise damaged(folder, f"{name} has changed since it was saved")
    return content


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
