"""Label files, told apart by their content."""

import ast
import json
import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import accumulate, groupby
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from sentiport.errors import SentiportError, first_line
from sentiport.formats import audit_book, columns, files, tables
from sentiport.formats.ratings import sentiment_of_stars
from sentiport.formats.reviews import read_reviews
from sentiport.schema import SENTIMENTS, Example, Label, Sentiment

log = logging.getLogger(__name__)

Record = TypeVar("Record")
LabelFiles = str | PathLike[str] | Iterable[str | PathLike[str]]

_SENTIMENT_NAMES = {name: s for s in SENTIMENTS for name in (s, s[:3])}


def read_label_files(paths: LabelFiles) -> list[Example]:
    several = [paths] if isinstance(paths, str | PathLike) else paths
    return [example for path in several for example in read_labels(Path(path))]


def read_labels(path: Path) -> list[Example]:
    read = _audit if audit_book.is_audit(path) else _table if tables.is_table(path) else _text_file
    examples = read(path)
    if not any(example.is_labelled for example in examples):
        raise SentiportError(f'{path} has no labels. Give each text a "sentiment" or "mentions".')
    if any(m.start == m.end and m.opinion for e in examples for m in e.mentions or ()):
        return [replace(example, implicit_labelled=True) for example in examples]
    return examples


def _text_file(path: Path) -> list[Example]:
    content = files.decode(files.read_bytes(path), path)
    opening = content.lstrip().partition("\n")[0]
    try:
        if opening.startswith("<") and "####" not in opening:
            sentences = ElementTree.fromstring(content.lstrip()).iter("sentence")
            return _each(path, "sentence", sentences, _semeval)
        if re.match(r"\[\s*\{", content.lstrip()):
            return _each(path, "item", json.loads(content), _json_record)
    except (ParseError, DefusedXmlException, json.JSONDecodeError, RecursionError) as error:
        raise SentiportError(f"{path} is malformed: {first_line(error)}.") from error
    return _each(path, "line", re.split(r"\r\n?|\n", content), _line_reader(path, opening))


def _audit(path: Path) -> list[Example]:
    book = audit_book.AuditBook.open(path)
    checked = [entry for entry in book.entries() if audit_book.SENTIMENT in entry.answers]
    if not checked:
        raise SentiportError(f"{path} has no checked row yet. Fill it in, and save it.")
    strata = book.design.strata_of(entry.row for entry in checked)
    weights = {name: book.design.strata.count(name) / strata.count(name) for name in set(strata)}
    return [
        Example(
            e.text, _sentiment(e.answers[audit_book.SENTIMENT]), audited=True, weight=weights[s]
        )
        for e, s in zip(checked, strata, strict=True)
    ]


def _table(path: Path) -> list[Example]:
    """Reviews with a column of sentiments, or else of ratings. A blank cell is no label."""
    reviews = read_reviews(path)
    if name := columns.sentiment_column(reviews.table):
        log.info("The sentiment is in %r.", name)
        cells = zip(reviews.texts, reviews.column(name).str.strip_chars(), strict=True)
        return _each(
            path, "row", cells, lambda c: Example(c[0], _sentiment(c[1]) if c[1] else None)
        )
    if (found := reviews.stars()) is not None:
        sentiments = (stars and sentiment_of_stars(stars) for stars in found)
        return list(map(Example, reviews.texts, sentiments))
    raise SentiportError(f'{path} has no labels. Give it a column named "sentiment" or "stars".')


def _line_reader(path: Path, opening: str) -> Callable[[str], Example]:
    if re.match(r'\{\s*"', opening):
        return lambda line: _json_record(json.loads(line))
    if re.match(r"[1-5] #### ", opening):
        return _rated
    if re.search(r"####\[(\(.*)?\](####|\s*$)", opening):
        return _dmaste
    if re.search(r"####.*=(O|T-\w+)\s*$", opening):
        return _tagged
    raise SentiportError(
        f"{path} is not a label file that sentiport knows. Use JSON Lines such as "
        '{"text": "Superb lens.", "sentiment": "positive"}.'
    )


def _each(
    path: Path, unit: str, records: Iterable[Record], parse: Callable[[Record], Example]
) -> list[Example]:
    examples = []
    for number, record in enumerate(records, start=1):
        if isinstance(record, str) and not record.strip():
            continue
        try:
            examples.append(_checked(parse(record)))
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
            raise SentiportError(f"{path}, {unit} {number}: {cause}.") from error
    return examples


def _checked(example: Example) -> Example:
    if not isinstance(example.text, str):
        raise TypeError('"text" must be a string')
    for label in example.mentions or ():
        for start, end in filter(None, [(label.start, label.end), label.opinion]):
            if {type(start), type(end)} != {int} or not 0 <= start <= end <= len(example.text):
                raise ValueError(
                    f"{start!r} to {end!r} is not a span of its {len(example.text)} characters"
                )
    return example


def _sentiment(name: object) -> Sentiment:
    sentiment = _SENTIMENT_NAMES.get(str(name).strip().lower())
    if sentiment is None:
        raise ValueError(f"{name!r} is not a sentiment; use positive, neutral or negative")
    return sentiment


def _json_record(record: dict[str, Any]) -> Example:
    """Our own format, or TSA-MD's, which calls mentions "targets"."""
    mentions = record.get("mentions")
    if "targets" in record:
        mentions = [
            {"start": t["location"]["begin"], "end": t["location"]["end"]} | t
            for t in record["targets"]
        ]
    sentiment = record.get("sentiment")
    return Example(
        record["text"],
        None if sentiment is None else _sentiment(sentiment),
        None if mentions is None else tuple(map(_json_label, mentions)),
    )


def _json_label(mention: dict[str, Any]) -> Label:
    has_opinion = mention.get("opinion_start") is not None
    opinion = (mention["opinion_start"], mention["opinion_end"]) if has_opinion else None
    return Label(mention["start"], mention["end"], _sentiment(mention["sentiment"]), opinion)


def _semeval(sentence: Element) -> Example:
    """SemEval 2014 and MAMS (`aspectTerm`), or SemEval 2015 and 2016 (`Opinion`)."""
    labels, unscored = [], []
    for node in [*sentence.iter("aspectTerm"), *sentence.iter("Opinion")]:
        if node.get("target") == "NULL":
            continue
        start, end = int(node.attrib["from"]), int(node.attrib["to"])
        if node.get("polarity") == "conflict":
            unscored.append((start, end))
        else:
            sentiment = _sentiment(node.attrib["polarity"])
            labels.append(Label(start, end, sentiment, category=node.get("category", "")))
    text = sentence.findtext("text", "")
    return Example(text, mentions=tuple(dict.fromkeys(labels)), unscored=tuple(unscored))


def _rated(line: str) -> Example:
    """`STARS #### text`."""
    stars, _, text = line.partition("####")
    return Example(text.strip(), sentiment_of_stars(int(stars)))


def _joined(words: list[str]) -> tuple[str, Callable[[int, int], tuple[int, int]]]:
    """The words as a text, and a function from first and last word to offsets."""
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    return " ".join(words), lambda first, last: (starts[first], starts[last + 1] - 1)


def _dmaste(line: str) -> Example:
    """`words####[(aspect, opinion, polarity), ...]####subdomain`; aspect [-1] has no word."""
    words, _, rest = line.rpartition("####[")
    text, offsets = _joined(words.split())
    labels = []
    for aspect, opinion, polarity in ast.literal_eval("[" + rest.partition("####")[0]):
        said = offsets(opinion[0], opinion[-1])
        start, end = (said[0], said[0]) if aspect == [-1] else offsets(aspect[0], aspect[-1])
        labels.append(Label(start, end, _sentiment(polarity), said))
    return Example(text, mentions=tuple(labels))


def _tagged(line: str) -> Example:
    """`sentence####word=TAG word=TAG ...`, where a run of T-POS, T-NEG or T-NEU is one aspect."""
    items = [item.rpartition("=") for item in line.partition("####")[2].split()]
    # The published files have a few items with no word, or with no tag.
    tagged = [(word, tag) if sign else (tag, "O") for word, sign, tag in items if word or not sign]
    text, offsets = _joined([word for word, _ in tagged])
    labels = []
    for is_aspect, run in groupby(enumerate(tagged), lambda item: item[1][1].startswith("T-")):
        if is_aspect:
            places = [place for place, _ in run]
            sentiment = _sentiment(tagged[places[0]][1][2:])
            labels.append(Label(*offsets(places[0], places[-1]), sentiment))
    return Example(text, mentions=tuple(labels))
