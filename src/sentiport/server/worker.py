"""The process that analyses one upload. Each line that it prints updates the page's state."""

import json
import logging
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from sentiport.analysis import analyze
from sentiport.errors import SentiportError
from sentiport.formats.tables import open_table
from sentiport.server import without_message

# Messages name the command's options, where the page has a form.
_OPTION = re.compile(r"--(text|date-order|date|rating|by)\b")
_ASIDE = re.compile(r" \(--[^)]*\)")
_ADVICE = re.compile(r"Give (another )?--(text|date|rating|by)\b.*?\.(?= Until|$)")


class _Notes(logging.Handler):
    """What the command would print as it goes."""

    def __init__(self) -> None:
        super().__init__()
        self._said: dict[str, list[str]] = {"notes": [], "warnings": []}

    def emit(self, record: logging.LogRecord) -> None:
        is_warning = record.levelno >= logging.WARNING
        message = record.getMessage()
        self._said["warnings" if is_warning else "notes"].append(_reworded(message))
        _say(**self._said, **(_question(message) if is_warning else {}))


def _reworded(message: str) -> str:
    return _ADVICE.sub("Choose below.", _ASIDE.sub("", message))


def _question(message: str) -> dict[str, str]:
    option = _OPTION.search(message)
    return {"asks": option[1].replace("-", "_")} if option else {}


def _say(**news: object) -> None:
    print(json.dumps(news), flush=True)


def _say_progress(done: int, total: int) -> None:
    _say(done=done, total=total)


def _examples(path: Path) -> list[tuple[str, str]]:
    """Each column's name and first value, for the user to choose by."""
    table = open_table(path)
    first = next(iter(table.batches))
    return [(name, next(filter(None, first[name]), "")[:80]) for name in table.columns]


def _analyse(path: Path, model: Path, archive: Path, choices: dict[str, Any]) -> None:
    os.chdir(path.parent)  # So that messages give the file's name, and no folder of the server's.
    path, out = Path(path.name), archive.with_suffix("")
    _say(columns=_examples(path))
    log = logging.getLogger("sentiport")
    log.addHandler(_Notes())
    log.setLevel(logging.INFO)
    run = analyze(path, out, model=model, on_progress=_say_progress, **choices)
    shutil.make_archive(str(out), "zip", out)
    files = sorted(file.name for file in out.iterdir() if file.suffix in (".html", ".csv"))
    _say(files=files, counts=run.facts["counts"])


if __name__ == "__main__":
    upload, model, archive = map(Path, sys.argv[1:])
    try:
        _analyse(upload, model, archive, json.load(sys.stdin.buffer))
    except SentiportError as error:
        _say(error=_reworded(str(error)), **_question(str(error)))
    except Exception as error:
        _say(crash=without_message(error))
