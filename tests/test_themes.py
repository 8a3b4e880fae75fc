import random
import re

import polars as pl
import pytest

from sentiport.answers import answer_table
from sentiport.batches import Spool
from sentiport.schema import Mention, Prediction
from sentiport.themes import tables
from sentiport.themes.edits import Edits, read_edits
from sentiport.themes.requests import find_requests
from sentiport.themes.tables import mentions_of, requests_of, themed


def table(marked_texts, *edits):
    """Texts are written as `[aspect] is {opinion}-`, so that no model takes part."""
    texts, mentions = [], []
    for marked in marked_texts:
        text = re.sub(r"[\[\]{]|\}[+-]", "", marked)
        opinion, sign = re.search(r"\{(.*)\}([+-])", marked).groups()
        aspect = "".join(re.findall(r"\[(.*)\]", marked))
        said = text.index(opinion)
        start = text.index(aspect) if aspect else said
        sentiment = "positive" if sign == "+" else "negative"
        where = opinion, said, said + len(opinion)
        texts.append(text)
        mentions.append([Mention(start, start + len(aspect), aspect, sentiment, 0.9, *where)])
    answers = answer_table(texts, [Prediction(mentions=own) for own in mentions])
    return themed(Spool(answers.iter_slices(4)), *edits)


def mentions(grouped):
    return pl.concat(map(mentions_of, grouped.reviews))


def themes_of(marked_texts, *edits):
    return mentions(table(marked_texts, *edits))["theme"].to_list()


PHONE = [
    *["the [battery] is {weak}-"] * 6,
    "{poor}- [battery life]",
    "[Batteries] {die}-",
    "the [charge] {lasts an hour}-",
    *["the [screen] is {dim}-"] * 3,
]
PHONE_THEMES = ["battery"] * 9 + ["screen"] * 3


def test_terms_are_grouped_under_the_commonest_in_any_order():
    assert themes_of(PHONE) == PHONE_THEMES
    order = random.Random(0).sample(range(len(PHONE)), len(PHONE))
    assert themes_of([PHONE[n] for n in order]) == [PHONE_THEMES[n] for n in order]


def test_a_term_too_rare_to_list_follows_its_like(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_TERMS", 2)
    grouped = table(PHONE, Edits({"battery": "Power"}))
    assert "battery life" not in grouped.themes["term"]
    assert mentions(grouped)["theme"].to_list() == ["Power"] * 8 + [None] + ["screen"] * 3


def test_the_product_and_empty_verdicts_are_no_theme():
    texts = [f"this [gizmo] is {{{word}}}-" for word in ("bad", "awful", "useless", "poor", "junk")]
    assert set(themes_of([*texts, "{great}+ [app]", "{love it}+"])) == {"(general)"}


def test_a_topic_stays_one_however_it_is_written():
    texts = [f"This [update] is {{bad}}- {n}" for n in range(6)] + ["[Returns] are {bad}-"]
    texts += [f"The [Bluetooth] is {{bad}}- {n}" for n in range(6)]
    assert set(themes_of(texts)) == {"update", "returns", "bluetooth"}


def test_complaints_with_no_aspect_are_grouped_under_a_phrase():
    texts = ["I {can't login}-"] * 3 + ["{unable to login}-", "the [app] {won't let me login}-"]
    assert themes_of(texts) == ["can't login"] * 5


def test_a_word_that_is_always_a_complaint_counts_where_the_model_missed_it():
    texts = ["the [firmware] is {broken}-"] * 3 + ["since the firmware the [screen] {flickers}-"]
    found = mentions(table([*texts, "with this firmware the [screen] is {sharp}+"]))
    assert found.filter(row=4)["theme"].to_list() == ["firmware", "screen"]
    assert found.filter(row=5)["theme"].to_list() == ["screen"]


def test_opposites_do_not_share_a_name():
    assert themes_of(["{slow}-", "{slow}-", "{fast}+", "it is {not fast}-"]) == [
        *("slow", "slow", "fast", "slow")
    ]


def test_people_are_apart_from_topics():
    texts = [
        "[Mr. Okonjo] was {kind}+",
        "and [okonjo] was {quick}+",
        "our [waiter Kevin] {helped}+",
    ]
    assert themes_of([*texts, "the [waiter] was {slow}-"]) == [
        *("person: Okonjo", "person: Okonjo", "person: Kevin", "waiter")
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Love it 😍 but please add a dark mode so I can sleep.", ["a dark mode"]),
        ("It’d be better with a longer cable", ["a longer cable"]),
        ("I wish it had a timer. Can you guys include Welsh?", ["a timer", "Welsh"]),
        ("Add offline maps", ["offline maps"]),
        ("Please stop adding ads. You should not allow smoking.", []),
        ("It has everything I need for travel. If you add salt it is fine.", []),
        ("I add milk. I need to say that it pleased me.", []),
    ],
)
def test_requests(text, wanted):
    assert [text[start:end] for start, end in find_requests(text)] == wanted


def test_requests_are_grouped_whatever_the_sentiment():
    asked = requests_of(
        *table(["{great}+, please add loans", "{bad}-. You should offer a loan"]).reviews
    )
    assert asked.select("row", "theme").rows() == [(1, "request: loan"), (2, "request: loan")]


def test_rename_hide_and_carry_over_to_new_terms():
    edits = Edits({"battery": "Power", "batteries": "Power", "screen": "", "plug": "Power"})
    grouped = table(PHONE, edits)
    assert mentions(grouped)["theme"].to_list() == ["Power"] * 9 + [None] * 3
    assert {("screen", "", 3), ("plug", "Power", 0)} <= set(grouped.themes.rows())


def test_examples_define_a_theme_but_never_overrule_an_edit():
    texts = ["it {arrived late}-", "[parcel] {lost}-", "{arrives very late}-", "[lid] {leaks}-"]
    examples = {"arrived late": "Delivery", "my parcel": "Delivery"}
    assert themes_of(texts, Edits({}, examples)) == ["Delivery"] * 3 + ["lid"]
    assert themes_of(texts, Edits({"parcel": "Lost"}, examples))[1] == "Lost"


def test_edits_as_a_spreadsheet_saves_them(tmp_path):
    rows = "Term;Theme;Mentions\r\n'- Slow;Café;2\r\n;;\r\nlid;;1\r\nlate;Post;\r\n"
    (tmp_path / "themes.csv").write_bytes(rows.encode("cp1252"))
    assert read_edits(tmp_path / "themes.csv", {}) == Edits(
        {"- slow": "Café", "lid": ""}, {"late": "Post"}
    )
