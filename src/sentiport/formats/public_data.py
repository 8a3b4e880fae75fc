"""Where the public data sets lie in a data folder. docs/data.md says where to get them."""

import random
import re
from pathlib import Path

from sentiport.formats import files
from sentiport.formats.labels import read_labels
from sentiport.formats.ratings import sentiment_of_stars
from sentiport.formats.tables import read_table
from sentiport.schema import Example, Sentiment

ASPECT_DOMAINS = ("device", "laptop", "rest", "service")
RATED_DOMAINS = ("book", "electronics", "fashion", "grocery", "home")
DOCUMENT_DOMAINS = ("books", "dvd", "electronics", "kitchen", "yelp")


def aspects(data: Path, domain: str, split: str, only_with_aspects: bool) -> list[Example]:
    """A split of SAL's benchmark. Its paper drops the sentences that have no aspect."""
    examples = read_labels(data / f"aspects/{domain}_{split}.txt")
    return [example for example in examples if example.mentions or not only_with_aspects]


def restaurants(data: Path, language: str, split: str) -> list[Example]:
    return read_labels(data / f"semeval/2016_restaurants_{language}_{split}.xml")


def opinion_lexicons(data: Path) -> list[Path]:
    semeval = ("14semeval_laptop", "15semeval_rest", "16semeval_rest")
    names = ["mpqa_full", *(f"sent_lexicon_{name}" for name in semeval)]
    return [data / f"aspects/{name}.txt" for name in names]


def documents(data: Path, domain: str) -> list[Example]:
    sentiments: tuple[Sentiment, ...] = ("positive", "negative")
    return [
        Example(line, sentiment)
        for sentiment in sentiments
        for path in [data / "documents" / domain / f"review_{sentiment}"]
        for line in re.findall(r"[^\r\n]+", files.decode(files.read_bytes(path), path))
    ]


def split_documents(data: Path, domain: str) -> tuple[list[Example], list[Example]]:
    """TDAN's 1,000 development and 5,000 test reviews, both balanced and always the same."""
    examples = documents(data, domain)
    development, test = [], []
    for sentiment in ("positive", "negative"):
        own = [example for example in examples if example.sentiment == sentiment]
        random.Random(0).shuffle(own)
        development += own[:500]
        test += own[500:]
    return development, test


def starter_aspect_tests(data: Path) -> dict[str, list[Example]]:
    return {
        "book": read_labels(data / "dmaste/book/test.txt"),
        "grocery": read_labels(data / "dmaste/grocery/test.txt"),
        "2014_laptops": read_labels(data / "semeval/2014_laptops_test.xml"),
        "2016_restaurants_english": read_labels(data / "semeval/2016_restaurants_english_test.xml"),
    }


def starter_review_tests(data: Path) -> dict[str, list[Example]]:
    return {
        "dvd": documents(data, "dvd"),
        "yelp_businesses": _export(data / "exports/yelp_businesses.csv", "text", "label2"),
        "google_play_bank_app": app_reviews(data),
    }


def app_reviews(data: Path) -> list[Example]:
    return _export(data / "exports/google_play_bank_app.csv", "content", "score")


def _export(path: Path, text: str, stars: str) -> list[Example]:
    return [
        Example(review, sentiment_of_stars(float(rating.split()[-1])))
        for review, rating in read_table(path).select(text, stars).iter_rows()
    ]
