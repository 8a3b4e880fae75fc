"""A results file: one row a figure, built in pieces."""

import csv
import hashlib
import io
import json
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cpuinfo

from sentiport import folders
from sentiport.errors import SentiportError
from sentiport.runtime.model import usable_cores

_HEADER = "method,variant,protocol,source,target,seed,metric,value,seconds,cpu,recipe"


class Case(NamedTuple):
    """What was measured. `variant` is empty on headline rows."""

    method: str
    variant: str = ""
    protocol: str = ""
    source: str = ""
    target: str = ""
    seed: str = ""

    @classmethod
    def of(cls, method: str, variant: str, protocol: str, pair: str, seed: int) -> "Case":
        source, target = pair.split(":")
        return cls(method, variant, protocol, source, target, str(seed))

    def __str__(self) -> str:
        pair = ":".join(filter(None, (self.source, self.target)))
        return " ".join(filter(None, (*self[:3], pair, self.seed and f"seed {self.seed}")))


class Row(NamedTuple):
    case: Case
    metric: str
    value: float
    seconds: float
    cpu: str
    recipe: str


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path

    def rows(self) -> list[Row]:
        try:
            lines = self.path.read_text("utf-8").splitlines() if self.path.exists() else []
            if lines and lines[0] != _HEADER:
                raise ValueError(lines[0])
            return [
                Row(Case(*case), metric, float(value), float(seconds), cpu, recipe)
                for *case, metric, value, seconds, cpu, recipe in csv.reader(lines[1:])
            ]
        except (OSError, ValueError) as error:
            raise SentiportError(
                f"{self.path} is not a results file. Give another --out."
            ) from error

    def of(self, cases: Collection[Case]) -> list[Row]:
        return [row for row in self.rows() if row.case in cases]

    def has(self, case: Case, recipe: str) -> bool:
        return any(row.recipe == recipe for row in self.of([case]))

    def record(self, case: Case, recipe: str, figures: Mapping[str, float], seconds: float) -> None:
        """Replace the case's rows. The file is read again, as another run may have added to it."""
        rows = [row for row in self.rows() if row.case != case]
        rows += [
            Row(case, metric, round(value, 3), round(seconds, 1), _cpu(), recipe)
            for metric, value in figures.items()
        ]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows((*r.case, *r[1:]) for r in sorted(rows))
        folders.write_file(self.path, f"{_HEADER}\n{text.getvalue()}".encode(), _HEADER.encode())


def recipe_of(*settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:10]


def chosen(option: str, asked: Iterable[str], known: Collection[str]) -> list[str]:
    """The values asked for, once each is known to be allowed."""
    for value in asked:
        if value not in known:
            names = ", ".join(filter(None, known))
            raise SentiportError(f"{option} cannot be {value!r}. Choose from: {names}.")
    return list(asked)


@cache
def _cpu() -> str:
    info = cpuinfo.get_cpu_info()
    extras = [
        flag for flag in ("avx512_vnni", "avx512_bf16", "amx_bf16") if flag in info.get("flags", ())
    ]
    return " ".join([info.get("brand_raw", "unknown"), f"x{usable_cores()}", *extras])
