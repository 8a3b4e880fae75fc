import csv
import json
from datetime import date, timedelta

import pytest

import sentiport
from sentiport.reporting import evidence

HOSTILE = "😀 The battery is awful </script><script>alert(1)</script> {{ x }} <img src=x onerror=a>"


def write_reviews(path):
    """Two years. The lid was the complaint until a year ago, and the battery is now."""
    rows = []
    for number in range(720):
        text, stars = f"The design is lovely. Order {number}.", 5
        if number % 5 == 0:
            text, stars = f"The {'lid' if number < 400 else 'battery'} is dreadful. No. {number}", 1
        rows.append([date(2025, 1, 1) + timedelta(number), text, stars, f"shop {number % 2}"])
    last = rows[-1][0]
    rows += [
        [last, HOSTILE, 2, "<b>shop"],
        [last, "Wonderful, I love it! Please add a timer.", 1, "shop 0"],
        [last, "The plug is dangerous, it caught fire and I was injured.", 1, "shop 0"],
        [last, "The design is lovely and...More", 5, "shop 0"],
        [last, "", 3, "shop 0"],
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        header = ["date", "review", "stars", "shop", "email"]
        csv.writer(file).writerows([header, *([*row, "kept@private.example"] for row in rows)])
    return path


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    return write_reviews(tmp_path_factory.mktemp("report") / "reviews.csv")


@pytest.fixture
def folder(reviews, tmp_path, starter):
    sentiport.analyze(reviews, tmp_path / "run", by="shop", model=starter)
    return tmp_path / "run"


def test_it_answers_in_order_and_ranks_on_recent_reviews(folder, open_page):
    page = open_page(folder / "report.html")
    headings = page.locator("main h2").all_inner_texts()
    asked = ["Fix first", "What changed", "What people ask for", "What they love"]
    assert [heading for heading in headings if heading in asked] == asked
    assert "724 of 725 rows analysed, 1 empty" in page.inner_text("header")
    assert "1 were cut off" in page.inner_text("header")
    assert "369 reviews since 22 Dec 2025" in page.inner_text("#window")

    assert page.locator("#fix h3").all_inner_texts()[:2] == ["battery", "lid"]
    lid = page.locator("#fix .ranking > li").nth(1).inner_text()
    for fact in ("9 reviews", "80 in all", "Last seen 31 Jan 2026", "1.0 stars", "dreadful"):
        assert fact in lid
    changes = " ".join(page.locator("#changed h3").all_inner_texts())
    assert "lid: down since" in changes
    assert "battery: up since" in changes
    assert "caught fire" in page.locator("#read li").first.inner_text()
    assert "timer" in page.inner_text("#asked h3")
    assert page.locator("#loved h3").first.inner_text() == "design"
    assert "Praise with one or two stars: 1 review" in page.inner_text("#contradictions")
    assert "private.example" not in page.content()


def test_every_number_opens_onto_exactly_its_reviews(folder, open_page):
    page = open_page(folder / "report.html")
    shown = page.evaluate("""() => [...document.querySelectorAll("[data-query]")].map(button => {
        button.click();
        while (!more.hidden) more.click();
        const listed = dialog.querySelectorAll("li").length;
        dialog.close();
        return [JSON.parse(button.dataset.query).count, listed];
    })""")
    assert len(shown) > 60
    assert [pair for pair in shown if pair[0] != pair[1]] == []


def test_search_by_keyboard_shows_hostile_text_as_text(folder, open_page):
    page = open_page(folder / "report.html")
    page.locator("#fix .count").first.press("Enter")
    assert page.inner_text("dialog [role=status]") == "Showing 65 reviews"
    page.keyboard.type("SCRIPT battery")
    assert page.inner_text("dialog [role=status]") == "1 found in 65 reviews"
    assert page.inner_text("dialog q") == HOSTILE
    assert page.inner_text("dialog mark") == "battery"
    assert page.locator("img, b:text('shop')").count() == 0
    page.click("dialog form button")
    assert not page.is_visible("dialog")


def test_bars_diverge_and_open_onto_quotes_and_fit_a_phone(folder, open_page):
    page = open_page(folder / "report.html")
    design, lid = page.locator("#aspects details").all()[:2]
    left, right = (
        row.locator(f"summary .{side} i").bounding_box()
        for row, side in ((lid, "negative"), (design, "positive"))
    )
    assert left["width"] / right["width"] == pytest.approx(80 / 577, abs=0.01)
    assert left["x"] + left["width"] == pytest.approx(right["x"], abs=3)
    assert not lid.locator("mark").first.is_visible()
    lid.locator("summary").click()
    assert lid.locator("mark").first.inner_text() == "lid"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_large_file_has_exact_counts_and_a_stated_sample(folder, open_page, monkeypatch):
    monkeypatch.setattr(evidence, "_MOST_BYTES", 10_000)
    sentiport.report(folder)
    page = open_page(folder / "report.html")
    assert "carries a sample" in page.inner_text("footer")
    page.locator("#fix .count").first.click()
    listed = page.locator("dialog li").count()
    assert page.inner_text("dialog [role=status]") == f"Showing a sample of {listed} of 65 reviews"
    assert listed > 5


def test_report_applies_edits_and_since_without_the_input_or_a_model(folder, command):
    edited = "term,theme,mentions,my note\nlid,Build,80,ask Ops\nbattery,Build,65,\ndesign,,1,\n"
    (folder / "themes.csv").write_text(edited)
    result = command("report", folder, "--since", "2025-01-01")
    assert "145  Build" in result.stdout
    assert "design" not in result.stdout
    assert (folder / "themes.csv").read_text() == edited
    assert ",Build," in (folder / "mentions.csv").read_text("utf-8")
    assert "leaves no review" in command("report", folder, "--since", "2030-01-01").stderr


def test_edits_survive_a_rerun_and_carry_to_another_file(folder, reviews, tmp_path):
    listing = folder / "themes.csv"
    edited = listing.read_text("utf-8").replace("battery,battery", "battery,Power")
    listing.write_text(edited + "the plug,Power,\n", "utf-8")
    for _ in range(2):
        run = sentiport.analyze(reviews, folder)
        assert {("battery", "Power", 65), ("the plug", "Power", None)} <= set(run.themes.rows())

    (tmp_path / "next.txt").write_text("The batteries are bad.\nThe plug is bad.\nA bad battery.")
    run = sentiport.analyze(tmp_path / "next.txt", themes=listing)
    assert run.mentions["theme"].to_list() == ["Power"] * 3


def test_edits_can_be_changed_again(tmp_path):
    (tmp_path / "r.txt").write_text("The batteries are bad.\nThe strap is bad.")
    carried, own = tmp_path / "carried.csv", tmp_path / "out/themes.csv"

    def rerun(path=None, old="", new=""):
        if path:
            path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        run = sentiport.analyze(tmp_path / "r.txt", tmp_path / "out", themes=carried)
        assert sentiport.report(tmp_path / "out").mentions.equals(run.mentions)
        return run.mentions["theme"].to_list()

    carried.write_text("term,theme,mentions,owner\nstrap,Band,1,Ops\nbattery,Power,2,\n")
    assert rerun() == ["Power", "Band"]
    assert rerun(carried, "Band", "Wrist") == ["Power", "Wrist"]
    assert rerun(own, "strap,Wrist", "strap,strap") == rerun() == ["Power", "strap"]
    assert rerun(own, "owner", "owner\nbattery trouble,Cells,,") == ["Cells", "strap"]
    assert rerun(own, "trouble,Cells", "trouble,Energy") == ["Energy", "strap"]
    assert "strap,strap,1,Ops" in own.read_text("utf-8")


def test_a_mistyped_year_does_not_set_the_window(reviews, tmp_path):
    (tmp_path / "r.csv").write_bytes(
        reviews.read_bytes() + b"2062-01-01,Fine,5,,\r\n0001-01-01,Ok,5,,"
    )
    assert sentiport.analyze(tmp_path / "r.csv").summary.since == date(2025, 12, 22)


def test_unclear_dates_are_not_guessed(command, tmp_path):
    (tmp_path / "r.csv").write_text("date,review\n01/02/2026,Bad lid.\n03/02/2026,Good lid.\n")
    assert "--date-order" in command("analyze", "r.csv").stderr
    assert json.loads((tmp_path / "r-sentiport/run.json").read_text())["columns"]["date"] is None
    assert (
        "1 Feb 2026 to 3 Feb 2026" in sentiport.analyze(tmp_path / "r.csv", date_order="dmy").html
    )


@pytest.mark.parametrize("content", ["id,review\n1,\n2, \n", "date,review\n2026-01-01,Hello\n"])
def test_a_file_with_nothing_to_say(tmp_path, content):
    (tmp_path / "r.csv").write_text(content)
    assert "no specific complaint" in sentiport.analyze(tmp_path / "r.csv", text="review").html
