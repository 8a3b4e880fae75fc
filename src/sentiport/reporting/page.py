"""report.html: what to fix first, what changed, what people ask for, what they love."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from sentiport.reporting.audited import Audited
from sentiport.reporting.estimates import Share
from sentiport.reporting.evidence import evidence
from sentiport.reporting.html import render
from sentiport.reporting.quotes import CONTRADICTS, Quotes
from sentiport.reporting.summary import Family, Summary, Tally
from sentiport.reporting.trends import Trends
from sentiport.schema import SENTIMENTS
from sentiport.themes.findings import PERSON, REQUEST

_SCRIPT = (Path(__file__).parent / "templates/report.js").read_text("utf-8")
_THEMES_A_SIDE = 20
_MOST_GROUPS = 12
_CUT_OFF = r"(?i)(\.\.\.|…)\s*(read |see |show )?more\s*$"


def report_page(summary: Summary, facts: Mapping[str, Any], audit: Audited | None) -> str:
    reviews, trends, quotes = summary.reviews, Trends(summary), Quotes(summary)
    complaints = summary.leading("negative", 8)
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
    days = reviews["day"].drop_nulls()
    return render(
        "report.html",
        facts=facts,
        audit=audit,
        summary=summary,
        quotes=quotes,
        trends=trends,
        span=(days.min(), days.max()) if len(days) else None,
        undated=reviews.height - len(days),
        cut_off=reviews["text"].str.contains(_CUT_OFF).sum(),
        mean_stars=summary.recent["stars"].mean(),
        complaints=complaints,
        severe=quotes.severe(5).to_dicts(),
        changes=changes,
        requests=requests,
        praise=summary.leading("positive", 6),
        topics=topics,
        people=people,
        heat=_heat_map(summary, complaints),
        contradictions=dict(reviews.filter(CONTRADICTS).group_by("sentiment").len().iter_rows()),
        themes=themes,
        labels={theme: theme.removeprefix(REQUEST).removeprefix(PERSON) for theme in themes},
        evidence=evidence(summary, themes),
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
    sizes = summary.recent.drop_nulls("group").group_by("group").len()
    if sizes.is_empty() or not complaints:
        return None
    largest = sizes.sort("len", "group", descending=[True, False]).head(_MOST_GROUPS)
    groups = dict(largest.sort("group").iter_rows())
    said = summary.said.filter("recent", sentiment="negative").group_by("theme", "group").len()
    counts = {(theme, group): count for theme, group, count in said.iter_rows()}
    rows = {
        tally.theme: {g: Share(counts.get((tally.theme, g), 0), n) for g, n in groups.items()}
        for tally in complaints
    }
    # Shading follows the interval's lower end, so that one review in two is not the hottest cell.
    hottest = max(share.interval[0] for cells in rows.values() for share in cells.values())
    return {"groups": groups, "rows": rows, "hottest": hottest or 1, "of": sizes.height}
