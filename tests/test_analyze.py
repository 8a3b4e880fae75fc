import csv
import hashlib
import io
import json
import sys

import openpyxl
import polars as pl
import pytest

import sentiport
from sentiport import language
from sentiport.formats import writers
from sentiport.formats.labels import read_labels

TEXTS = [
    "The battery is awful. The screen is lovely.",
    "",
    "The battery is awful. The screen is lovely.",
    "=1+1 😀\r\nThe batteries are terrible",
    "   ",
]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def reviews(tmp_path):
    with (tmp_path / "reviews.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [[f"00{number}", text, "mine"] for number, text in enumerate(TEXTS)]
        csv.writer(file).writerows([["id", "comment", "status"], *rows])
    return tmp_path / "reviews.csv"


def test_the_main_job_needs_no_option_and_no_torch(command, reviews, tmp_path):
    result = command("analyze", "reviews.csv", without=["torch", "transformers", "onnx", "sklearn"])
    assert result.returncode == 0
    assert "'comment'" in result.stderr
    assert "3  battery" in result.stdout.partition("Top praises")[0]
    assert "2  screen" in result.stdout.partition("Top praises")[2]

    out = tmp_path / "reviews-sentiport"
    rows = rows_of(out / "reviews.csv")
    assert ",".join(rows[0]) == (
        "row,id,comment,input_status,sentiment,confidence,p_positive,p_neutral,p_negative,status"
    )
    assert [(r["row"], r["id"]) for r in rows] == [(str(n + 1), f"00{n}") for n in range(5)]
    assert [r["comment"] for r in rows] == [*TEXTS[:3], "'" + TEXTS[3], TEXTS[4]]
    assert [r["status"] for r in rows] == ["ok", "empty", "ok", "ok", "empty"]

    mentions = rows_of(out / "mentions.csv")
    assert ",".join(mentions[0]) == (
        "row,start,end,aspect,sentiment,confidence,opinion,opinion_start,opinion_end,theme,sentence"
    )
    for m in mentions:
        assert TEXTS[int(m["row"]) - 1][int(m["start"]) : int(m["end"])] == m["aspect"]
    assert mentions[1]["sentence"] == "The screen is lovely."
    assert [tuple(r.values()) for r in rows_of(out / "themes.csv")] == [
        ("battery", "battery", "2"),
        ("batteries", "battery", "1"),
        ("screen", "screen", "2"),
    ]

    facts = json.loads((out / "run.json").read_text())
    assert facts["input"]["sha256"] == hashlib.sha256(reviews.read_bytes()).hexdigest()
    assert facts["columns"]["text"] == ["comment"]
    assert facts["counts"] == {"empty": 2, "ok": 3}


def test_a_rerun_gives_identical_files(command, sample, tmp_path):
    def contents(out):
        assert command("analyze", sample, "--out", out).returncode == 0
        return {path.name: path.read_bytes() for path in (tmp_path / out).iterdir()}

    assert contents("a") == contents("a") == contents("b")


def test_several_text_columns_are_joined_and_python_writes_nothing(reviews, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = sentiport.analyze(reviews, text=["ID", "comment"])
    assert run.mentions.select("start", "aspect").row(0) == (len("000\nThe "), "battery")
    assert list(tmp_path.iterdir()) == [reviews]


def test_standard_input(reviews, starter, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(reviews.read_bytes())))
    piped, named = (sentiport.analyze(file, model=starter) for file in ("-", reviews))
    assert piped.reviews.equals(named.reviews)
    assert piped.facts["input"] == named.facts["input"] | {"name": "standard input"}


@pytest.mark.parametrize(
    ("ending", "read"), [("jsonl", pl.read_ndjson), ("parquet", pl.read_parquet)]
)
def test_other_formats_replace_the_csvs_and_report_keeps_to_them(reviews, starter, ending, read):
    out = reviews.parent / "out"
    sentiport.analyze(reviews, out, model=starter)
    run = sentiport.analyze(reviews, out, model=starter, format=ending)
    assert read(out / f"reviews.{ending}").equals(run.reviews)
    assert run.reviews["comment"].to_list() == TEXTS
    (out / "themes.csv").write_text("term,theme,mentions\nscreen,Display,2\n")
    sentiport.report(out)
    assert "Display" in read(out / f"mentions.{ending}")["theme"]
    assert [path.name for path in out.glob("*.csv")] == ["themes.csv"]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(starter, tmp_path, monkeypatch):
    cells = ["=1+1", "007", "12345678901234567890", "1.10", "NA", "<r><t>a</t></r>", "4.5", "-3"]
    frame = pl.DataFrame({"text": "Bad lid, bad strap", "=own": cells})
    monkeypatch.setattr(writers, "_SHEET_ROWS", 10)
    run = sentiport.analyze(frame, tmp_path, model=starter, format="xlsx")
    header, *written = openpyxl.load_workbook(tmp_path / "reviews.xlsx").active["C"]
    assert [cell.value for cell in written] == [*cells[:6], 4.5, -3]
    assert (header.data_type, written[0].data_type) == ("s", "s")
    sheets = openpyxl.load_workbook(tmp_path / "mentions.xlsx")
    assert [sheet.max_row - 1 for sheet in sheets] == [10, len(run.mentions) - 10]

    for texts, cause in ((["Fine", "😀" * 16_384], "Row 2 has a cell"), (["a"] * 11, "only 10")):
        with pytest.raises(sentiport.SentiportError, match=cause):
            sentiport.analyze(pl.DataFrame({"text": texts}), tmp_path / "new", format="xlsx")
    assert not (tmp_path / "new").exists()


def test_exported_predictions_come_back_as_labels(reviews, starter, tmp_path):
    run = sentiport.analyze(reviews, tmp_path / "out", model=starter, export="label-studio")
    tasks = json.loads((tmp_path / "out/label-studio.json").read_bytes())
    assert {task["data"]["text"] for task in tasks} == {TEXTS[0], TEXTS[3]}
    sentiport.analyze(reviews, tmp_path / "out", model=starter, export="doccano")
    labels = read_labels(tmp_path / "out/doccano.jsonl")
    aspects = {e.text[m.start : m.end] for e in labels for m in e.mentions}
    assert aspects == set(run.mentions["aspect"])


def test_rows_with_no_answer_stay_out_of_every_count(starter, caplog):
    french = "Le service est très mauvais et je ne recommande pas du tout cette banque à mes amis."
    texts = ["The lid is bad", french, "Please add a timer. " * 50_001]
    run = sentiport.analyze(pl.DataFrame({"text": texts}), model=starter)
    assert run.reviews["status"].to_list() == ["ok", "other_language", "too_long"]
    assert (
        run.summary.split()["negative"].value
        == run.summary.leading("negative", 1)[0].recent.value
        == 1
    )
    assert run.requests.is_empty()
    assert "1 in another language" in run.html
    assert language.ADVICE in caplog.text


def test_html_leftovers_are_no_aspects(starter):
    text = "<p>Nice tea &amp; cake.<br /><br />The &quot;staff&quot; were rude.</p>"
    mentions = sentiport.analyze(pl.DataFrame({"text": [text]}), model=starter).mentions
    assert [text[a:b] for a, b in mentions.select("start", "end").rows()] == list(
        mentions["aspect"]
    )
    assert "staff" in mentions["aspect"]
    assert not mentions["aspect"].str.contains("br|<|quot").any()


def test_the_input_is_never_overwritten(reviews, tmp_path):
    before = reviews.read_bytes()
    with pytest.raises(sentiport.SentiportError, match="already holds other files"):
        sentiport.analyze(reviews, tmp_path)
    assert reviews.read_bytes() == before
    sentiport.analyze(reviews, tmp_path / "out")
    with pytest.raises(sentiport.SentiportError, match="would overwrite"):
        sentiport.analyze(tmp_path / "out/reviews.csv", tmp_path / "out")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "absent.csv"], "absent.csv: No such file"),
        (["analyze", "reviews.csv", "--text", "body"], "no column 'body'. It has: 'id', 'comment'"),
        (["analyze", "reviews.csv", "--model", "broken"], "broken is damaged"),
        (["analyze", "reviews.csv", "--by", "shop"], "no column 'shop'"),
        (["report", "broken"], "not a whole run folder"),
        (["evaluate", "absent.jsonl"], "absent.jsonl: No such file"),
        (["train", "labels.jsonl", "--out", "model"], 'pip install ".[train]"'),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(command, reviews, tmp_path, arguments, cause):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/manifest.json").write_text("{")
    (tmp_path / "labels.jsonl").write_text('{"text": "Fine", "sentiment": "positive"}')
    result = command(*arguments, without=["torch"])
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert cause in line
    assert not (tmp_path / "reviews-sentiport").exists()


def test_evaluate(command, write_labels):
    mentions = [{"start": 4, "end": 11, "sentiment": "positive"}]
    labels = write_labels(
        [
            {"text": "The battery is awful.", "sentiment": "negative", "mentions": mentions},
            {"text": "I love it.", "sentiment": "negative"},
        ]
    )
    assert json.loads(command("evaluate", labels, "--json").stdout) == pytest.approx(
        {"ad_f1": 100, "ads_f1": 0, "accuracy": 50, "macro_f1": 200 / 3}
    )
