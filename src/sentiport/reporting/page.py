"""report.html: what to fix first, what changed, what people ask for, what they love."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import polars as pl

from sentiport import language
from sentiport.batches import sums
from sentiport.reporting.audited import Audited
from sentiport.reporting.estimates import Share
from sentiport.reporting.evidence import evidence
from sentiport.reporting.html import render
from sentiport.reporting.quotes import Quotes
from sentiport.reporting.summary import Family, Summary, Tally, complaints_in
from sentiport.reporting.trends import Trends
from sentiport.schema import SENTIMENTS
from sentiport.themes.findings import PERSON, REQUEST

_SCRIPT = (Path(__file__).parent / "templates/report.js").read_text("utf-8")
_THEMES_A_SIDE = 20
_MOST_GROUPS = 12


def report_page(summary: Summary, facts: Mapping[str, Any], audit: Audited | None) -> str:
    complaints = summary.leading("negative", 8)
    trends = Trends(summary, (tally.theme for tally in complaints))
    requests = _requests(summary)
    topics, people = _two_sided(summary, "topic"), _two_sided(summary, "person")[:10]
    changes = trends.changes()
    shown = [
        *(tally.theme for tally in (*complaints, *requests)),
        *(row["theme"] for row in (*topics, *people)),
        *(change.name for change in changes if change.name),
        *(audit.themes if audit else ()),
    ]
    themes = list(dict.fromkeys(shown))
    days, heat = summary.days["day"], _heat_map(summary, complaints)
    return render(
        "report.html",
        facts=facts,
        language_advice=language.ADVICE,
        audit=audit,
        summary=summary,
        quotes=Quotes(summary, themes),
        trends=trends,
        span=(days.min(), days.max()) if len(days) else None,
        undated=summary.size - int(summary.days["count"].sum()),
        complaints=complaints,
        changes=changes,
        requests=requests,
        praise=summary.leading("positive", 6),
        topics=topics,
        people=people,
        heat=heat,
        contradictions=summary.contradictions(),
        themes=themes,
        labels={theme: theme.removeprefix(REQUEST).removeprefix(PERSON) for theme in themes},
        evidence=evidence(summary, themes, list(heat["groups"]) if heat else []),
        script=_SCRIPT,
        script_hash=b64encode(sha256(_SCRIPT.encode()).digest()).decode(),
    )


def _requests(summary: Summary) -> list[Tally]:
    # A request is neutral, but the user may have moved a complaint's term among them.
    tallies = [tally for name in SENTIMENTS for tally in summary.leading(name, 6, "request")]
    return sorted(tallies, key=lambda tally: -tally.recent.count)[:6]


def _two_sided(summary: Summary, family: Family) -> list[dict[str, Any]]:
    """The most praised and the most criticised themes of all time, with both counts."""
    counts = {
        side: {tally.theme: tally.ever for tally in summary.ranked(side, family)}
        for side in ("negative", "positive")
    }
    leading = {
        theme
        for side, by_theme in counts.items()
        for theme in [
            *sorted(by_theme, key=lambda name: -by_theme[name])[:_THEMES_A_SIDE],
            *list(by_theme)[:6],
        ]
    }
    rows: list[dict[str, Any]] = [
        {"theme": theme} | {side: by_theme.get(theme, 0) for side, by_theme in counts.items()}
        for theme in sorted(leading)
    ]
    return sorted(rows, key=lambda row: -row["negative"] - row["positive"])


def _heat_map(summary: Summary, complaints: Sequence[Tally]) -> dict[str, Any] | None:
    [sizes] = summary.gather(
        sums(lambda b: b.filter("recent").select("group").drop_nulls(), "group")
    )
    if sizes.is_empty() or not complaints:
        return None
    groups = dict(sizes.sort(-pl.col("count"), "group").head(_MOST_GROUPS).sort("group").rows())

    def cells(batch: pl.DataFrame) -> pl.DataFrame:
        shown = batch.filter("recent", pl.col("group").is_in(list(groups)))
        return complaints_in(shown, "group").select("theme", "group")

    [said] = summary.gather(sums(cells, "theme", "group"))
    counts = {(theme, group): count for theme, group, count in said.iter_rows()}
    rows = {
        tally.theme: {g: Share(counts.get((tally.theme, g), 0), n) for g, n in groups.items()}
        for tally in complaints
    }
    # Shading follows the interval's lower end, so that one review in two is not the hottest cell.
    hottest = max(share.interval[0] for row in rows.values() for share in row.values())
    return {"groups": groups, "rows": rows, "hottest": hottest or 1, "of": sizes.height}
