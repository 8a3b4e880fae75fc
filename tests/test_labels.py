import gzip

import pytest

from sentiport import SentiportError
from sentiport.formats import public_data
from sentiport.formats.labels import read_labels
from sentiport.schema import Example, Label


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "labels").write_bytes(text.encode(encoding))
        return read_labels(tmp_path / "labels")

    return read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_tell_unlabelled_from_empty(read, encoding):
    lines = [
        '{"text": "👍 crème\u2028ok", "mentions": [{"start": 2, "end": 7, "sentiment": "Positive",'
        ' "opinion_start": 0, "opinion_end": 1}]}',
        "",
        '{"text": "b", "sentiment": "neutral"}',
        '{"text": "c", "mentions": []}',
    ]
    assert read("\r\n".join(lines), encoding) == [
        Example("👍 crème\u2028ok", None, (Label(2, 7, "positive", (0, 1)),)),
        Example("b", "neutral", None),
        Example("c", None, ()),
    ]


def test_semeval_xml(read):
    [example] = read("""<Reviews><sentence><text>Tea &amp; cake, meh</text><Opinions>
        <Opinion target="cake" polarity="neutral" from="6" to="10"/>
        <Opinion target="cake" polarity="neutral" from="6" to="10"/>
        <Opinion target="Tea" polarity="conflict" from="0" to="3"/>
        <Opinion target="NULL" polarity="negative" from="0" to="0"/>
        </Opinions></sentence></Reviews>""")
    assert example == Example("Tea & cake, meh", None, (Label(6, 10, "neutral"),), False, ((0, 3),))


def test_dmaste(read):
    [example] = read("Nice zip pull . Shrank####[([1, 2], [0], 'POS'), ([-1], [4], 'NEG')]####x\n")
    assert example.mentions == (
        Label(5, 13, "positive", (0, 4)),
        Label(16, 16, "negative", (16, 22)),
    )
    assert example.implicit_labelled


def test_tagged_words(read):
    [example] = read("ignored####a=b=O =O hot=T-NEG tap=T-NEG . ok=O\r\n")
    assert example == Example("a=b hot tap . ok", None, (Label(4, 11, "negative"),))


def test_stars_in_gzip(tmp_path):
    (tmp_path / "r.txt.gz").write_bytes(gzip.compress(b"2 #### No .\n3 #### Hm .\n4 #### Yes .\n"))
    sentiments = [example.sentiment for example in read_labels(tmp_path / "r.txt.gz")]
    assert sentiments == ["negative", "neutral", "positive"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "ab", "sentiment": "great"}', "'great' is not a sentiment"),
        ('{"sentiment": "positive"}', "'text' is missing"),
        ('{"text": 4, "sentiment": "positive"}', "must be a string"),
        ('{"text": "ab", "mentions": [{"start": 0, "end": 3, "sentiment": "neutral"}]}', "0 to 3"),
        ('{"text": "ab", ', "Expecting"),
    ],
)
def test_a_bad_label_names_its_line(read, line, cause):
    with pytest.raises(SentiportError, match=f"labels, line 2: .*{cause}"):
        read('{"text": "fine", "mentions": []}\n' + line)


def test_xml_entities_are_refused(read):
    with pytest.raises(SentiportError, match="malformed"):
        read('<!DOCTYPE s [<!ENTITY a "x">]><s><sentence><text>&a;</text></sentence></s>')


@pytest.mark.parametrize(
    ("domain", "kept", "whole"),
    [
        ("laptop", (1458, 411), (3045, 800)),
        ("rest", (2481, 1419), (3877, 2158)),
        ("device", (954, 483), (2557, 1279)),
        ("service", (1433, 720), (1492, 747)),
    ],
)
def test_the_counts_of_sals_table_1(data, domain, kept, whole):
    for paper, counts in ((True, kept), (False, whole)):
        splits = (public_data.aspects(data, domain, split, paper) for split in ("train", "test"))
        assert tuple(map(len, splits)) == counts


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("Sentiment", ["Negative", "neutral", "", "POS"]),
        ("stars", ["2", "3", "", "4,5"]),
        ("label", ["0", "2", "", "4"]),
        ("label", ["-1", "0", "", "1"]),
        ("Rating", ["10", "30", "", "50"]),
        ("score", ["3/10", "6/10", "", "8/10"]),
        ("rating", ["1.0 out of 5 stars", "3.0 out of 5 stars", "", "4.0 out of 5 stars"]),
        ("Overall rating", ["★☆☆☆☆", "★★★☆☆", "", "★★★★★"]),
    ],
)
def test_a_table_of_sentiments_or_ratings(tmp_path, name, marks):
    lines = [f"food_rating;text;{name}", *(f"1;Review {n};{m}" for n, m in enumerate(marks))]
    (tmp_path / "rated.csv").write_text("\n".join(lines), "utf-8")
    examples = read_labels(tmp_path / "rated.csv")
    assert [example.sentiment for example in examples] == ["negative", "neutral", None, "positive"]
    assert examples[3].text == "Review 3"
