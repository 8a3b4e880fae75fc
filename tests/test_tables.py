import csv
import gzip
import io
import json
import zipfile

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from sentiport import SentiportError
from sentiport.formats import files, grids, records
from sentiport.formats.columns import text_columns
from sentiport.formats.reviews import read_reviews
from sentiport.formats.spreadsheet import csv_chunks
from sentiport.formats.tables import read_table

HEADER = ["id", "review", "stars"]
ROWS = [
    ["007", "The crème brûlée was “fine”, I suppose; nothing more.", "3"],
    ["NA", 'Two lines,\r\nand a "quote"', "1"],
    ["12345678901234567890", "", "5"],
    ["4", "Café closed early | no warning", "2"],
]


def delimited(rows, separator=",", end="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in HEADER}
CLEAN = delimited([HEADER, *ROWS])
SAVED = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "mac.csv": CLEAN.encode("mac-roman"),
    "joined.csv": b"".join(delimited([HEADER, row]).encode("utf-8-sig") for row in ROWS),
    "joined.jsonl": b"".join(f"{json.dumps(record)}\n".encode("utf-8-sig") for record in RECORDS),
    "by-id.json": json.dumps(dict(enumerate(RECORDS))).encode(),
    "api.json": json.dumps({"message": "Success", "data": {"reviews": RECORDS}}).encode(),
    "split.json": json.dumps({"columns": HEADER, "index": [0, 1, 2, 3], "data": ROWS}).encode(),
    "lists.json": json.dumps(COLUMNS).encode(),
    "pandas.json": json.dumps({n: dict(enumerate(own)) for n, own in COLUMNS.items()}).encode(),
    "unicode.txt": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "semicolons.csv": delimited([HEADER, *ROWS], ";").encode(),
    "hint.csv": ("sep=|\n" + delimited([HEADER, *ROWS], "|")).encode(),
    "old-mac.csv": delimited([HEADER, *ROWS], end="\r").encode(),
    "title.csv": delimited([["Our reviews", "", ""], [], HEADER, *ROWS]).encode(),
    "gaps.csv": delimited([HEADER, ROWS[0], [], ["", "", ""], HEADER, *ROWS[1:], []]).encode(),
    "about.csv": delimited([["Product", "Widget"], HEADER, *ROWS]).encode(),
    "wrapped.json": json.dumps({"page": 1, "reviews": RECORDS}).encode(),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "no-ending": gzip.compress(json.dumps(RECORDS).encode()),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
    "array.json": json.dumps(RECORDS, indent=1).encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="reviews.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("in_pieces", [False, True])
def test_saved_forms_read_alike(saved, name, in_pieces, monkeypatch):
    if in_pieces:
        monkeypatch.setattr(grids, "BATCH_ROWS", 1)
        monkeypatch.setattr(records, "_BLOCK", 7)
    assert read_table(saved(SAVED[name], name)).to_dicts() == RECORDS


def test_workbook_and_parquet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Exported in May")
        sheet = book.add_worksheet("Reviews")
        for number, row in enumerate([["A title"], HEADER, *([*r[:2], int(r[2])] for r in ROWS)]):
            sheet.write_row(number, 0, row)
    pl.DataFrame(RECORDS).cast({"stars": pl.Int8}).write_parquet(tmp_path / "r.parquet")
    assert read_table(tmp_path / "r.xlsx").to_dicts() == RECORDS
    assert read_table(tmp_path / "r.parquet").to_dicts() == RECORDS


def test_sheets_may_order_and_spell_their_columns_differently(tmp_path):
    later = [[*map(str.upper, HEADER)], *ROWS[2:]]
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as book:
        for rows in ([HEADER, *ROWS[:2]], [row[::-1] for row in later]):
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    assert read_table(tmp_path / "r.xlsx").to_dicts() == RECORDS


def test_parquet_may_hold_its_texts_as_bytes(tmp_path):
    pl.DataFrame(RECORDS).cast(pl.Binary).write_parquet(tmp_path / "r.parquet")
    assert read_table(tmp_path / "r.parquet").to_dicts() == RECORDS


@pytest.mark.parametrize("word", ["José", "£5", "20°C", "it´s", "São Paulo", "don’t", "a – b"])
def test_windows_text_is_not_taken_for_a_macs(saved, word):
    text = f"We said {word} to them"
    assert read_reviews(saved(f"text\n{text}".encode("cp1252"))).texts == [text]


def test_a_lone_columns_repeated_header_is_no_review(saved):
    assert read_reviews(saved("review\nFine\n\nreview\nSlow\n")).texts == ["Fine", "", "Slow"]


def test_no_header_loses_no_row(saved):
    reviews = read_reviews(saved(delimited(ROWS)))
    assert reviews.texts == [row[1] for row in ROWS]


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("a.csv", "Review\n"), ("a.csv", "")])
def test_one_review_a_line(saved, name, header):
    lines = ["Good, but slow", "Good food, location", "", 'It is "cheap", sadly', "Fine, thanks"]
    assert read_reviews(saved(header + "\n".join(lines) + "\n", name)).texts == lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,review\n1,fine\n2,"never closed\n3,lost\n', "row 3 has a quotation mark"),
        ("id,review\n1,fine\n2,good, but slow\n3,ok\n4,ok\n", "row 3 has 3 cells"),
        ("id,review\n", "holds no reviews"),
        ("", "holds no reviews"),
        ("review\ndidn’t work\n".encode() + b"caf\xe9 au lait", "Save it as UTF-8"),
    ],
)
def test_a_broken_file_is_refused_by_its_cause(saved, content, cause):
    with pytest.raises(SentiportError, match=cause):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("content", "cause"), [("{}", "no reviews"), ("[{}]", "no reviews"), ('[[1, "a"]]', "a list")]
)
def test_json_without_names_is_refused(saved, content, cause):
    with pytest.raises(SentiportError, match=cause):
        read_table(saved(content, "r.json"))


@given(st.lists(st.text(st.sampled_from("ab é,;\t|\"'\n"), max_size=20), min_size=1, max_size=8))
def test_any_cell_survives_a_csv_file(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "property.csv"
    rows = [[str(number), cell, "5"] for number, cell in enumerate(cells)]
    path.write_bytes(delimited([HEADER, *rows]).encode())
    assert read_table(path)["review"].to_list() == cells


JSON = st.recursive(
    st.none() | st.integers() | st.text('a"\\\n😀]'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner),
    max_leaves=8,
)


@given(st.lists(JSON), st.integers(1, 40), st.sampled_from([None, 1]))
def test_json_reads_alike_wherever_the_window_ends(values, block, indent):
    text = json.dumps(values, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_BLOCK", block)
        assert list(records.json_records(io.StringIO(text))) == json.loads(text, parse_int=str)


def test_a_column_that_appears_late_is_blank_before(saved, monkeypatch):
    monkeypatch.setattr(grids, "BATCH_ROWS", 1)
    path = saved('{"text": "a"}\n{"stars": NaN}\n{"text": "c"}', "r.jsonl")
    assert read_table(path).rows() == [("a", ""), ("", "nan"), ("c", "")]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_may_show_only_late(saved, encoding, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", 200)
    content = "text\n" + "It is plain\n" * 100 + "The café didn’t open"
    assert read_reviews(saved(content.encode(encoding))).texts[-1] == "The café didn’t open"


def test_quotation_marks_in_an_unquoted_tsv_are_text(saved):
    texts = ['"Great" they said', '"never closed', 'a 5 inch screen: 5"', '"Wow"']
    content = "id\treview\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert read_reviews(saved(content, "r.tsv")).texts == texts
    assert read_reviews(saved(content.replace('"Great"', "Great"), "r.tsv")).texts[1:] == texts[1:]


def stray_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "Fine"])
        sheet.write("XFD1000000", "x")


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2_000_000))


def with_password(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("reviews.csv", CLEAN)
        archive.getinfo("reviews.csv").flag_bits |= 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("r.csv", b"text," * 5001 + b"\na", "over 5,000 columns"),
        ("r.json", json.dumps([{}, dict.fromkeys(range(5001))]).encode(), "over 5,000 columns"),
        ("r.csv", b"text\n" + b"a" * 100_001, "line 2 has over 100,000 characters"),
        ("r.json", b'{"text": "' + b"a" * 2**21, "one value has over 100,000"),
        ("r.json", b"[" + b'{"a":' * 101 + b"1" + b"}" * 101 + b"]", "nested over 100 deep"),
        ("r.json", b"[" * 90_000, "nested over 100 deep"),
        ("r.jsonl", b'{"text": "a"}\n{"text": }', "line 2 is not valid JSON"),
        ("r.csv.gz", gzip.compress(bytes(2_000_000)), "unpacks to over 200 times"),
        ("r.csv.gz", gzip.compress(CLEAN.encode())[:-9], "ended before"),
        ("r.xlsx", zip_bomb, "unpacks to over 200 times"),
        ("r.zip", with_password, "it has a password"),
        ("r.xlsx", stray_cell, "1,000,000 rows by 16,384 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(tmp_path, name, content, cause, monkeypatch):
    monkeypatch.setattr(grids, "MOST_ROW_CHARACTERS", 100_000)
    monkeypatch.setattr(files, "_SMALL", 1_000_000)
    path = tmp_path / name
    content(path) if callable(content) else path.write_bytes(content)
    with pytest.raises(SentiportError, match=cause):
        read_table(path)


def test_a_sample_has_distinct_texts_with_their_stars(saved, monkeypatch):
    rows = [[f"Review {n % 50}", n % 5 + 1] for n in range(200)]
    path = saved(delimited([["text", "stars"], ["", 1], *rows]))
    whole = read_reviews(path).sample(20)
    monkeypatch.setattr(grids, "BATCH_ROWS", 7)
    assert read_reviews(path).sample(20).equals(whole)
    assert not read_reviews(path).sample(20, seed=1).equals(whole)
    assert len(set(whole["text"])) == 20
    assert all(stars == int(text[7:]) % 5 + 1 for text, stars in whole.rows())


def table_of(**widths):
    return pl.DataFrame(
        {
            name: [f"word{row} " + "more " * words for row in range(9)]
            for name, words in widths.items()
        }
    )


@pytest.mark.parametrize(
    ("widths", "expected"),
    [
        ({"userName": 3, "content": 2, "replyContent": 30}, ["content"]),
        ({"product_name": 12, "reviewText": 8, "Title": 3}, ["Title", "reviewText"]),
        ({"hotel": 2, "Pros": 8, "Cons": 8}, ["Pros", "Cons"]),
        ({"review": 3, "response_text": 30, "review_source": 3}, ["review"]),
        ({"town": 1, "q7": 15}, ["q7"]),
    ],
)
def test_the_text_column(widths, expected):
    assert text_columns(table_of(**widths)) == expected


def test_two_likely_columns_are_not_guessed_between():
    with pytest.raises(SentiportError, match=r"--text .*'q2', 'q1'"):
        text_columns(table_of(q1=10, q2=12, town=1))


def test_any_name_can_head_a_column(saved):
    assert read_reviews(saved("*,^a$\n1,It is very good\n2,It is bad\n")).texts[1] == "It is bad"


def test_one_record_with_a_list_is_still_one_review(saved):
    path = saved('{"text": "Great phone", "photos": [{"url": "a b"}]}', "r.jsonl")
    assert read_reviews(path).texts == ["Great phone"]


def test_a_space_after_each_separator_is_part_of_it(saved):
    path = saved('id, review\n1, "Good, but slow"\n2, Fine\n')
    assert read_reviews(path).texts == ["Good, but slow", "Fine"]


def test_a_nul_is_just_a_character(saved):
    text = "One of the rows has a \0 in the middle of it."
    assert (
        read_reviews(saved(f"i\0d,text\n1,{text}\n" + "2,This one is fine.\n" * 9)).texts[0] == text
    )


def test_placeholders_are_not_reviews(saved):
    assert read_reviews(saved("id,text\n1,null\n2,N/A\n3,No good\n")).texts == ["", "", "No good"]


@pytest.mark.parametrize(
    ("marks", "stars"),
    [
        (["1", "2", "0", "N/A", "5"], [1, 2, None, None, 5]),
        (["5"] * 20 + ["2", "102"], [5] * 20 + [2, None]),
        (["5"] * 99 + ["6"], [5] * 99 + [None]),
        (["0.5", "4.5", "0"], [1, 4.5, None]),
        (["4.0E+00", "1e0", "５", "４．５"], [4, 1, 5, 4.5]),
        (["4,5", "Review Stars: 5.0", "2.0 out of 5 stars", "★★★☆☆"], [4.5, 5, 2, 3]),
        (["20/20", "1/20"], [5, 1]),
        (["4"] * 60 + ["2", "0"], [5] * 60 + [3, 1]),
    ],
)
def test_an_odd_rating_does_not_rescale_the_others(saved, marks, stars):
    table = pl.DataFrame({"text": "Fine", "rating_count": "3", "score": "40", "rating": marks})
    assert read_reviews(saved(table.write_csv())).stars().to_list() == stars


def test_formulas_stay_text_and_numbers_stay_numbers():
    cells = ["=1+1", "@sum", "- slow", "+cmd|x", "\t=1", "-4.5", "+44", "a=b", ""]
    written = b"".join(csv_chunks([pl.DataFrame({"=name": cells, "b": cells})]))
    assert written.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(written.decode("utf-8-sig"))))
    assert rows[0] == ["'=name", "b"]
    assert [row[1] for row in rows[1:]] == ["'" + cell for cell in cells[:5]] + cells[5:]


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("yelp_businesses", 5000, ["text"]),
        ("google_play_bank_app", 5000, ["content"]),
        ("trustpilot_travel", 300, ["text"]),
        ("trustpilot_bank_three_languages", 207, ["title", "text"]),
        ("tripadvisor_restaurant", 1216, ["Review Text"]),
        ("app_store_utf16", 1000, ["Comment"]),
    ],
)
def test_real_exports(data, name, rows, columns):
    reviews = read_reviews(data / f"exports/{name}.csv")
    assert (len(reviews.texts), reviews.text_columns) == (rows, columns)
