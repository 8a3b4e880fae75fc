import os
import shutil
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import sentiport
from sentiport.benchmark.audit import simulate
from sentiport.formats.audit_book import AuditBook
from sentiport.formats.labels import read_labels
from sentiport.reporting.correction import corrected_share

# The model takes the third kind for praise. Its auditor knows better.
KINDS = [
    "=The lid is dreadful \x07\uffff{}",
    "The design is lovely {}",
    "Great, thanks {}",
    "I love it {}",
]
TEXTS = [KINDS[min(n % 10, 3)].format(n) for n in range(300)]


@pytest.fixture
def folder(tmp_path, starter):
    (tmp_path / "r.txt").write_text("\n".join(TEXTS))
    sentiport.analyze(tmp_path / "r.txt", tmp_path / "run", model=starter)
    sentiport.audit(tmp_path / "run")
    return tmp_path / "run"


def edit(folder, change):
    book = openpyxl.load_workbook(folder / "audit.xlsx")
    change(book["Audit"])
    book.save(folder / "audit.xlsx")


def fill(sheet, rows=100):
    assert [cell.value for cell in sheet[1]][2:5] == ["sentiment", "complains of: lid", "checked"]
    for _, review, sentiment, lid, checked, _ in sheet.iter_rows(2, rows + 1):
        if review.value.startswith("Great"):  # Corrected, but not marked as checked.
            sentiment.value, lid.value = "Negative ", "YES"
        else:
            checked.value = "yes"


def answers(folder):
    return {e.row: e.answers for e in AuditBook.open(folder / "audit.xlsx").entries() if e.answers}


def test_the_draw_favours_complaints_and_an_untouched_row_confirms_nothing(folder):
    sheet = openpyxl.load_workbook(folder / "audit.xlsx")["Audit"]
    complaints = [row[1] for row in sheet.iter_rows(2) if row[2].value == "negative"]
    assert (sheet.max_row, len(sheet.data_validations.dataValidation)) == (101, 3)
    assert len(complaints) > 13
    assert {cell.data_type for cell in complaints} == {"s"}
    assert answers(folder) == {}
    assert "cover sampling only, not the model" in sentiport.report(folder).html


def test_the_report_corrects_the_model(folder, open_page):
    edit(folder, fill)
    sentiport.report(folder)
    page = open_page(folder / "report.html")
    assert "You checked 100 of the 100 reviews" in page.inner_text("#audit")
    for name in ("Negative", "Complain of lid"):
        said, corrected = page.locator("#audit tr", has_text=name).locator("td").all_inner_texts()
        low, high = (float(x.strip("%)")) for x in corrected.partition("(")[2].split("–"))
        assert said == "10%"
        assert 10 < low <= 20 <= high < 35
    assert page.locator("#unaudited").count() == 0


def test_sorted_partly_filled_and_saved_by_libreoffice(folder, tmp_path):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs LibreOffice's soffice")
    edit(folder, lambda sheet: fill(sheet, 40))
    before = answers(folder)

    def sort(sheet):
        for cells, values in zip(sheet.iter_rows(2), sorted(list(sheet.values)[1:]), strict=True):
            for cell, value in zip(cells, values, strict=True):
                cell.value = value
            cells[1].data_type = "s"

    edit(folder, sort)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", folder / "audit.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "audit.xlsx").replace(folder / "audit.xlsx")
    assert answers(folder) == before
    assert len(read_labels(folder / "audit.xlsx")) == len(before) == 40

    sentiport.audit(folder, size=130)
    assert answers(folder) == before
    assert len(AuditBook.open(folder / "audit.xlsx").entries()) == 130


def test_a_filled_workbook_is_never_replaced(folder, command):
    edit(folder, fill)
    before = (folder / "audit.xlsx").read_bytes()
    assert "--size above 100" in command("audit", folder).stderr
    sentiport.analyze(folder.parent / "r.txt", folder)
    assert (folder / "audit.xlsx").read_bytes() == before


def test_a_mistyped_answer_names_its_cell(folder):
    edit(folder, lambda sheet: sheet.cell(7, 3, "negtive"))
    with pytest.raises(sentiport.SentiportError, match="cell C7 holds 'negtive'"):
        sentiport.report(folder)


@pytest.mark.parametrize("part", ["xl/workbook.xml", "xl/worksheets/sheet2.xml"])
def test_a_damaged_workbook_is_refused(folder, part):
    path = folder / "audit.xlsx"
    with zipfile.ZipFile(path) as archive:
        start = archive.getinfo(part).header_offset + 30 + len(part)
    content = path.read_bytes()
    path.write_bytes(content[:start] + b"\xff" * 8 + content[start + 8 :])
    for read in (lambda: sentiport.report(folder), lambda: read_labels(path)):
        with pytest.raises(sentiport.SentiportError, match=r"audit\.xlsx.*decompressing"):
            read()


def test_corrections_alone_are_not_a_sample(folder):
    edit(folder, lambda sheet: sheet.cell(7, 3, "neutral"))
    with pytest.raises(sentiport.SentiportError, match=r"cell E7 .* every row that you have read"):
        sentiport.report(folder)


def test_a_few_rows_correct_nothing(folder):
    edit(folder, lambda sheet: fill(sheet, 5))
    assert "too few to correct" in sentiport.report(folder).html


def call_all_positive(sheet):
    for row in sheet.iter_rows(2):
        row[2].value, row[-2].value = "positive", "yes"


def test_evaluate_weighs_the_strata(folder):
    edit(folder, call_all_positive)
    assert sentiport.evaluate(folder / "audit.xlsx")["accuracy"] == pytest.approx(90)


def test_a_stratum_keeps_its_weight_when_some_of_its_rows_trained_the_model(folder, starter):
    edit(folder, call_all_positive)
    praise = [e.text for e in read_labels(folder / "audit.xlsx") if "dreadful" not in e.text]
    model = starter.remembering(praise[:60])
    assert sentiport.evaluate(folder / "audit.xlsx", model)["accuracy"] == pytest.approx(90)


def test_another_input_is_refused(folder, tmp_path):
    (tmp_path / "other.txt").write_text("\n".join(reversed(TEXTS)))
    with pytest.raises(sentiport.SentiportError, match="audits other reviews"):
        sentiport.analyze(tmp_path / "other.txt", folder)


def test_answers_follow_a_renamed_theme_but_not_a_hidden_one(folder):
    edit(folder, fill)
    listing = (folder / "themes.csv").read_text("utf-8")
    (folder / "themes.csv").write_text(listing.replace("lid,lid", "lid,Cap"), "utf-8")
    assert "Complain of Cap" in sentiport.report(folder).html
    (folder / "themes.csv").write_text(listing.replace("lid,lid", "lid,"), "utf-8")
    page = sentiport.report(folder).html
    assert "Your answers on lid no longer apply" in page
    assert "sentiment right" in page


def test_rows_that_trained_a_model_never_measure_it(folder, tmp_path):
    edit(folder, lambda sheet: fill(sheet, 60))
    book = folder / "audit.xlsx"
    (tmp_path / "v.txt").write_text("lid 0.5 0.5\n")
    options = {"labels": book, "method": "tdan", "vectors": tmp_path / "v.txt", "steps": 2}
    sentiport.adapt(TEXTS, tmp_path / "model", **options)
    with pytest.raises(sentiport.SentiportError, match="Every checked row trained"):
        sentiport.evaluate(book, tmp_path / "model")
    page = sentiport.analyze(tmp_path / "r.txt", folder, model=tmp_path / "model").html
    assert "60 of them trained this model" in page
    assert "sentiment right" not in page

    edit(folder, fill)
    assert "accuracy" in sentiport.evaluate(book, tmp_path / "model")
    assert "sentiment right" in sentiport.report(folder).html


def test_an_audit_follows_a_model_that_knows_other_languages(starter, tmp_path):
    french = [f"Le service est très mauvais et personne ne répond {n}" for n in range(6)]
    (tmp_path / "r.txt").write_text("\n".join(TEXTS[:10] + [""] * 100 + french), "utf-8")
    bundle = starter.bundle
    polyglot = sentiport.Model(replace(bundle, settings=bundle.settings | {"languages": []}))
    folder = tmp_path / "run"
    for model, size in ((starter, 10), (polyglot, 16)):
        sentiport.analyze(tmp_path / "r.txt", folder, model=model)
        assert len(AuditBook.open(sentiport.audit(folder, size)).entries()) == size

    def check_all(sheet):
        for row in sheet.iter_rows(2):
            row[-2].value = "yes"

    edit(folder, check_all)
    # Each review stands for itself alone: none stands for the empty rows.
    assert [e.weight for e in read_labels(folder / "audit.xlsx")] == [1] * 16
    run = sentiport.analyze(tmp_path / "r.txt", folder, model=starter)
    assert "You checked 10 of the 10" in run.html


def test_the_estimate_weighs_strata_and_is_exact_when_all_is_checked():
    strata = np.repeat(["a", "c"], [1000, 9000])
    truth = np.full(10_000, np.nan)
    truth[:400], truth[1000:1400] = np.arange(400) < 320, np.arange(400) < 40
    everyone = np.ones(10_000, bool)
    estimate = corrected_share(strata, strata == "a", truth, everyone)
    assert estimate.value == pytest.approx(0.1 * 0.8 + 0.9 * 0.1, abs=0.002)
    assert corrected_share(strata, everyone, 1.0 * (strata == "a"), everyone).interval == (0.1, 0.1)


def test_intervals_cover_the_truth_for_a_poor_model():
    rng = np.random.default_rng(0)
    truth = rng.random(1000) < 0.1
    said = truth ^ (rng.random(1000) < 0.15)
    assert simulate(np.where(said, "a", "c"), said, truth, 200, rng)["coverage"] >= 90


def test_intervals_cover_a_rare_complaint_that_the_model_seldom_misses():
    strata = np.repeat(["a", "b", "c"], [100, 600, 1300])
    truth = np.isin(np.arange(2000), np.r_[:34, 100:106])
    assert simulate(strata, strata == "a", truth, 300, np.random.default_rng(0))["coverage"] >= 95


def test_a_run_with_no_answers_has_nothing_to_audit(starter, tmp_path):
    (tmp_path / "r.txt").write_text("Le service est mauvais et personne ne nous aide")
    sentiport.analyze(tmp_path / "r.txt", tmp_path / "run", model=starter)
    with pytest.raises(sentiport.SentiportError, match="none can be checked"):
        sentiport.audit(tmp_path / "run")
