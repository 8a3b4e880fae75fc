"""Sharing the cores between requests, so that a large one holds up no smaller one."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from sentiport.runtime.model import usable_cores
from sentiport.server import limits

Answer = TypeVar("Answer")

# Work is measured in characters. A turn is some tens of milliseconds on one core.
_TURN = 4000
_PER_TEXT = 100
_LONG_TEXT = 20_000


class Scheduler:
    """Cuts each request into turns, and queues only one of them a core, so that requests alternate.

    A request of one turn has threads of its own. So has a long text, which cannot be interrupted.
    """

    def __init__(self) -> None:
        self._cores = usable_cores()
        self._quick, self._bulk, self._long = (ThreadPoolExecutor(self._cores) for _ in range(3))
        self._small = asyncio.Semaphore(limits.SMALL_REQUESTS)
        self._large = asyncio.Semaphore(limits.LARGE_REQUESTS)

    async def map(
        self, answer: Callable[[str], Answer], texts: Sequence[str], request: Request
    ) -> list[Answer]:
        """The answer for each text. Work stops if the client leaves."""
        distinct = list(dict.fromkeys(texts))
        is_small = sum(map(_work, distinct)) <= _TURN
        places = self._small if is_small else self._large
        if places.locked():
            raise busy("requests")
        turns = _turns(distinct)
        answers: dict[str, Answer] = {}

        def take(turn: list[str]) -> None:
            answers.update({text: answer(text) for text in turn})

        async def keep_a_core_busy() -> None:
            for turn in turns:
                if await request.is_disconnected():
                    raise ClientDisconnect
                is_long = len(turn[-1]) > _LONG_TEXT
                threads = self._quick if is_small else self._long if is_long else self._bulk
                await asyncio.wrap_future(threads.submit(take, turn))

        async with places:
            await asyncio.gather(*(keep_a_core_busy() for _ in distinct[: self._cores]))
        return [answers[text] for text in texts]


def busy(kind: str) -> HTTPException:
    return HTTPException(429, f"Too many {kind} are waiting. Try again soon.", {"Retry-After": "1"})


def _work(text: str) -> int:
    return len(text) + _PER_TEXT


def _turns(texts: Sequence[str]) -> Iterator[list[str]]:
    """Runs of texts, each ending with the text that fills it."""
    first = work = 0
    for end, text in enumerate(texts, start=1):
        work += _work(text)
        if work >= _TURN or end == len(texts):
            yield list(texts[first:end])
            first, work = end, 0
