import gzip
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiport import SentiportError
from sentiport.formats import public_data
from sentiport.formats.labels import conll, read_labels
from sentiport.schema import SENTIMENTS, Example, Label
from sentiport.tags import bioes_tags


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


def test_offsets_as_a_data_frame_saves_them(read):
    line = '{"text": "ab", "mentions": [{"start": 0.0, "end": 2.0, "sentiment": "neutral"}]}'
    [example] = read(line)
    assert aspects(example) == [("ab", "neutral")]
    for spoilt in ("1.5", '"2"', "NaN", "1e999"):
        with pytest.raises(SentiportError, match="line 1: offsets must be whole numbers"):
            read(line.replace("2.0", spoilt))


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


XML = "\n<s>\n<sentence><text>ab</text>\n{}</sentence></s>"


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ('[\n{"text": "a", "mentions": []},\n\n{"mentions": []}\n]', "4: 'text' is missing"),
        ('[{"text": "a", "mentions": []},\n{"text": "b", "mentions": []},', "2: .*cut off"),
        ('{"text": "a", "mentions": []}\r{"text": "b", "mentions": [7]}', "2: .*wrong kind"),
        ('{"text": "a", "mentions": [], "x": ' + "[" * 100 + "]" * 100 + "}", "1: .*100 deep"),
        ('{"text": "a", "mentions": []}\n' + '{"a":' * 10**6, "2: .*100 deep"),
        (XML.format('<Opinion polarity="good" from="0" to="1"/>'), "4: 'good' is not"),
        (XML.format('<Opinion polarity="neutral" from="0" to="3"/>'), "4: 0 to 3"),
        (XML.format("<a>"), "4: the XML is malformed"),
        (XML.format("<a>" * 10**6), "4: .*100 deep"),
        ('<!DOCTYPE s [\n<!ENTITY a "x">]><s><sentence>&a;</sentence></s>', "2: XML entities"),
        ('<!DOCTYPE s [<!ENTITY a SYSTEM "labels">]><s>&a;</s>', "1: XML entities"),
        ("5 #### Yes\n9 #### No", "2: '9' is not 1 to 5"),
        ("a####a=O\nb c", "2: it has no ####"),
        ("a b####[]\na b####[([-2], [0], 'POS')]", "2: -2 to -2 is not a span"),
        ("a b####[(" + "[" * 10**5, "1: .*100 deep"),
        ("Nice O\nlens B-POS\n\nin O\nParis B-LOC", "5: 'LOC' is not a sentiment"),
        ("Nice O\nlens\n", "2: 'lens' is not a word and its tag"),
        ("Nice O -100\nlens B-ASP Good", "2: 'Good' is not a sentiment"),
        ("Nice $T$\nlens\nPositive\nBad $T$\nstrap\nBad", "6: 'Bad' is not a sentiment"),
        ("Nice $T$\nlens\nPositive\nBad $T$\nstrap", "4: a sentence with"),
        ("Nice $T$\nlens\n1\nBad $T$\nstrap\n0", "3: .*from -1 to 1 or from 0 to 2"),
        ("$T$" * 10**4 + "\n" + "a" * 10**5 + "\nNeutral", "1: it repeats a long aspect"),
    ],
    ids=lambda value: value[:24],
)
def test_each_format_names_the_line(read, content, fault):
    with pytest.raises(SentiportError, match=f"labels, line {fault}"):
        read(content)


def aspects(example):
    return [(example.text[m.start : m.end], m.sentiment) for m in example.mentions]


@pytest.mark.parametrize(
    "tags",
    [
        "O B-POS I-POS B-POS B-NEG O",
        "O I-POS I-POS B-POS I-NEG O",
        "O B-positive E-positive S-positive S-Negative O",
        "O B-ASP-POS L-ASP-POS U-ASP-POS U-ASP-NEG O",
    ],
)
@pytest.mark.parametrize("between", [" ", "\t", " -X- _ "])
@pytest.mark.parametrize("opening", ["", "-DOCSTART- -X- O\n\n", "# text = # O\n"])
def test_conll(read, tags, between, opening):
    words = ["<user>", "zip", "pull", "#", "lid", "!"]
    rows = "\n".join(map(between.join, zip(words, tags.split(), strict=True)))
    first, second = read(f"{opening}{rows}\n \n\nFine{between}O")
    assert first.text == "<user> zip pull # lid !"
    assert aspects(first) == [("zip pull", "positive"), ("#", "positive"), ("lid", "negative")]
    assert second == Example("Fine", mentions=())


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from([None, 0, 1, 2])), min_size=1))
def test_conll_reads_the_spans_that_were_tagged(runs):
    stops = list(accumulate(length for length, _ in runs))
    spans = [(range(z - n, z), k) for (n, k), z in zip(runs, stops, strict=True) if k is not None]
    names = ["O", *(f"{place}-{sentiment}" for sentiment in SENTIMENTS for place in "BIES")]
    bioes = "\n".join(f"w {names[tag]}" for tag in bioes_tags(spans, stops[-1]))
    labels = tuple(Label(2 * span.start, 2 * span.stop - 1, SENTIMENTS[k]) for span, k in spans)
    for content in (bioes, bioes.replace("E-", "I-").replace("S-", "B-")):
        assert conll.read(content)[0].mentions == labels


@pytest.mark.parametrize("names", ["Negative Neutral Positive", "0 1 2", "-1 0 1"])
def test_pyabsas_repeats_are_one_example(read, names):
    bad, fair, good = names.split()
    first, second = read(
        f"Good $T$, bad lens cap\nlens\n{good}\n$T$ is a $T$\ntin\n{fair}\n\n"
        f"Good lens , bad $T$ \nlens cap\n{bad}\n"
    )
    assert first == Example(
        "Good lens, bad lens cap", None, (Label(5, 9, "positive"), Label(15, 23, "negative"))
    )
    assert second.mentions == (Label(0, 3, "neutral"), Label(9, 12, "neutral"))


def test_an_atepc_aspect_that_never_gets_a_polarity_is_not_scored(read):
    sentence = "zip B-ASP {0}\npull I-ASP {0}\n, O -100\nlid B-ASP {1}\nbox B-ASP -999\n\n"
    [example] = read(sentence.format("Negative", -100) + sentence.format(-100, "Positive"))
    assert aspects(example) == [("zip pull", "negative"), ("lid", "positive")]
    assert example.unscored == ((15, 18),)


def test_pyabsas_two_formats_agree_on_real_files(data):
    apc, atepc = (read_labels(data / f"labels/mams.{kind}") for kind in ("apc", "atepc"))
    for one, other in zip(apc, atepc, strict=True):
        assert str(aspects(one)).replace(" ", "") == str(aspects(other)).replace(" ", "")
    assert (len(apc), sum(len(example.mentions) for example in apc)) == (18, 54)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train.tsv", "Superb\tO\nlens\tB-POS\n"),
        ("labels.csv", '{"text": "Superb lens", "sentiment": "positive"}'),
        ("labels.txt", "text,sentiment\nSuperb lens,positive\n"),
        ("labels.tsv", "sentiment\ttext\tE-mail\npositive\tSuperb lens\ta@b.example\n"),
        ("labels.jsonl", '{"text": "Superb lens", "label": "positive"}'),
        ("labels.json", '[{"review": "Superb lens", "stars": 5}]'),
    ],
)
def test_content_tells_the_format_whatever_the_name(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    [example] = read_labels(tmp_path / name)
    assert example.text == "Superb lens"
    assert (example.sentiment or example.mentions[0].sentiment) == "positive"


@pytest.mark.parametrize("content", ["Just a review.\nAnd another.", "<html></html>"])
def test_a_file_with_no_labels_is_told_what_would_do(read, content):
    with pytest.raises(SentiportError, match=r'has no labels.*"sentiment"'):
        read(content)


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
        ("Sentiment", ["Negative", "neutral", "N/A", "POS"]),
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


@pytest.mark.parametrize(
    "content",
    [
        "text,type,sentiment\nIt is so so,Post,neutral\nIt will do,Post,NEU\n",
        "text,sentiment\nIt is so so,mixed\nIt will do,Mixed\n",
    ],
)
def test_the_sentiment_column_is_the_one_that_names_sentiments(read, content):
    assert [example.sentiment for example in read(content)] == ["neutral", "neutral"]
