"""The tables in the docs, generated from the results files.

    python -m sentiport.benchmark.tables

fills in every block between `<!-- table NAME -->` and `<!-- end -->`, from the function NAME.
"""

import re
from pathlib import Path

from sentiport.benchmark.results import Results
from sentiport.benchmark.tables import auto, papers, product

_TABLES = vars(auto) | vars(papers) | vars(product)


def filled(page: str, results: Path) -> str:
    """The page with its tables up to date. A table's name starts with its suite's."""

    def block(match: re.Match[str]) -> str:
        rows = Results(results / f"{match[1].partition('_')[0]}.csv").rows()
        return f"<!-- table {match[1]} -->\n{_TABLES[match[1]](rows)}\n<!-- end -->"

    return re.sub(r"<!-- table (\w+) -->.*?<!-- end -->", block, page, flags=re.DOTALL)


def pages(root: Path) -> list[Path]:
    return [*sorted(root.glob("docs/*.md")), root / "src/sentiport/starter/README.md"]
