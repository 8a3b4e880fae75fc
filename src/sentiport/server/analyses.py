"""Uploaded files, from their arrival until their results are forgotten."""

import asyncio
import json
import logging
import re
import secrets
import shutil
import sys
from collections.abc import AsyncIterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import filelock
from fastapi import HTTPException
from pydantic import BaseModel

from sentiport.errors import SentiportError
from sentiport.runtime.model import Model
from sentiport.server import limits
from sentiport.server.scheduling import busy

log = logging.getLogger(__name__)

_PREFIX = "sentiport-upload-"


class Upload(BaseModel):
    """A file's name, and the user's choices for `analyze`."""

    name: str
    text: list[str] = []
    date: str | None = None
    date_order: str | None = None
    rating: str | None = None
    by: str | None = None


@dataclass
class Analysis:
    task: asyncio.Task[None] = field(init=False)  # Cancel it to stop and forget the analysis.
    state: dict[str, Any]  # For the page: a stage, and whatever the worker has said.
    archive: bytes = b""  # The run folder, zipped.


class Analyses:
    """Runs one file at a time. An upload is on disk only until then, and results only in memory."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._known: dict[str, Analysis] = {}
        self._places = asyncio.Semaphore(limits.UNFINISHED_FILES)
        self._turn = asyncio.Lock()

    def __getitem__(self, key: str) -> Analysis:
        if key not in self._known:
            raise HTTPException(404, "The server no longer has these results. Drop the file again.")
        return self._known[key]

    async def start(self, upload: Upload, content: AsyncIterable[bytes]) -> str:
        """Queues the file, and gives a key to it that cannot be guessed."""
        if self._places.locked():
            raise busy("files")
        with ExitStack() as held:
            await self._places.acquire()
            held.callback(self._places.release)
            folder = Path(held.enter_context(TemporaryDirectory(prefix=_PREFIX)))
            held.enter_context(_lock(folder))
            path = folder / "upload" / _file_name(upload.name)
            path.parent.mkdir()
            with path.open("wb") as file:
                async for chunk in content:
                    file.write(chunk)
            key = secrets.token_urlsafe()
            analysis = self._known[key] = Analysis({"name": path.name, "stage": "waiting"})
            analysis.task = asyncio.create_task(
                self._run_and_keep(analysis, path, upload, held.pop_all())
            )
            analysis.task.add_done_callback(lambda _: self._known.pop(key))
        return key

    async def close(self) -> None:
        tasks = [analysis.task for analysis in self._known.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run_and_keep(
        self, analysis: Analysis, path: Path, upload: Upload, held: ExitStack
    ) -> None:
        try:
            with held:
                async with self._turn:
                    analysis.state["stage"] = "running"
                    await self._run(analysis, path, upload)
        except (OSError, SentiportError) as error:  # Such as a full disk. No review is read here.
            analysis.state["crash"] = str(error)
        if not analysis.archive and "error" not in analysis.state:
            log.error("An analysis failed.\n%s", analysis.state.pop("crash", "It was killed."))
            analysis.state["error"] = "sentiport failed on this file. The server's log says more."
        analysis.state["stage"] = "done" if analysis.archive else "failed"
        finished = [a for a in self._known.values() if a.state["stage"] in ("done", "failed")]
        for oldest in finished[: -limits.KEPT_RESULTS]:
            oldest.task.cancel()
        await asyncio.sleep(limits.KEPT_SECONDS)

    async def _run(self, analysis: Analysis, path: Path, upload: Upload) -> None:
        # In a process of its own, an analysis cannot hold up requests, stops at once when it is
        # cancelled, gives its memory back, and prints nothing to our log.
        folder = path.parents[1]
        model, archive = folder / "model" / _file_name(self._model.name), folder / "run.zip"
        self._model.save(model)
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "sentiport.server.worker", path, model, archive),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            limit=limits.BODY_BYTES,
        )
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(upload.model_dump_json(exclude={"name"}).encode())
            worker.stdin.close()
            async for line in worker.stdout:
                analysis.state |= json.loads(line)
            await worker.wait()
        finally:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()
        if "files" in analysis.state:
            analysis.archive = archive.read_bytes()


def remove_abandoned_uploads() -> None:
    """Those of a server that was killed. A live server locks each folder before it fills it."""
    for upload in Path(gettempdir()).glob(f"{_PREFIX}*/upload"):
        with suppress(OSError):  # Such as the lock's Timeout.
            with _lock(upload.parent):
                pass
            shutil.rmtree(upload.parent)


def _lock(folder: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(folder / "lock", blocking=False)


def _file_name(name: str) -> str:
    """A name that any file system takes. Its end is kept, as that tells the format."""
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).encode(errors="replace")[-200:]
    return safe.decode(errors="ignore").strip(" .") or "reviews"
