"""Mistakes that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class SentiportError(Exception):
    """One line that names the cause and the way out. The command prints it and exits with 2."""


@contextmanager
def needs_extra(extra: str, job: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SentiportError(
            f"{job} needs {error.name}, which comes with sentiport[{extra}]. "
            f'In the sentiport checkout, run: pip install ".[{extra}]"'
        ) from error


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)[:200]
