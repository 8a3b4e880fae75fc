"""The reviews here are model-written."""

import csv
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentiport
from sentiport.formats.labels import read_labels
from sentiport.formats.reviews import read_reviews
from sentiport.language import CODES, is_other_language, languages_of

ENGLISH = "The parcel came two weeks late, and nobody at the shop would answer any of my calls."
FRENCH = "Le colis est arrivé avec deux semaines de retard, et personne ne répond à mes appels."
DUTCH = "Het pakket kwam twee weken te laat, en niemand van de winkel neemt de telefoon op."
HEBREW = "החבילה הגיעה באיחור של שבועיים"


def knowing(model, languages):
    settings = model.bundle.settings | {"languages": languages}
    return sentiport.Model(replace(model.bundle, settings=settings))


@pytest.mark.parametrize(
    "text",
    [
        FRENCH,
        FRENCH.upper(),
        f"<p>{DUTCH}</p> https://shop.example/this-is-where-you-can-see-the-thing-that-i-bought",
        f"{FRENCH} {DUTCH}",
        "Sehr gut, gerne wieder 👍",
        "Çok güzel bir ürün",
        HEBREW,
        "Отлично",
        "Этот Samsung Galaxy просто ужасен",
        "很好",
        "這個產品非常好",
        "iPhoneの電池がすぐ切れる",
        "बहुत अच्छा",
    ],
)
def test_another_language_gets_no_answer(starter, text):
    assert starter.predict([text]) == [sentiport.Prediction(status="other_language")]


@pytest.mark.parametrize(
    "text",
    [
        "Very fantastic",
        "meh tbh ngl kinda mid",
        "abeg una app no dey open",
        "Ciao Bella!",
        "Best cacio e pepe and tiramisu ever",
        "Tacos al pastor, horchata, churros. Yum!",
        "Superb crème brûlée",
        "Soggy spaghetti alle vongole",
        "Overpriced pierogi ruskie",
        "Great 麻婆豆腐",
        "Loved the борщ",
        "Merci beaucoup, lovely stay",
        "❤️❤️❤️❤️",
        r"¯\_(ツ)_/¯",
        "𝐠𝐫𝐞𝐚𝐭 𝐚𝐩𝐩, 𝐥𝐨𝐯𝐞 𝐢𝐭",
        "Broke https://laden.example/kaffeemaschine-mit-mahlwerk-und-milchschaum-für-die-küche",
        f"(Translated) {ENGLISH} (Original) {FRENCH}",
    ],
)
def test_english_slang_dishes_and_emoji_are_answered(starter, text):
    assert starter.predict([text])[0].status == "ok"


@pytest.mark.parametrize(
    ("languages", "answered"),
    [
        ([], [ENGLISH, FRENCH, DUTCH, HEBREW]),
        (["fr"], [FRENCH]),
        (["he", "nl", "en"], [ENGLISH, DUTCH, HEBREW]),
    ],
)
def test_a_model_answers_in_the_languages_that_it_lists(starter, languages, answered):
    texts = [ENGLISH, FRENCH, DUTCH, HEBREW]
    predictions = knowing(starter, languages).predict(texts)
    assert [text for text, p in zip(texts, predictions, strict=True) if p.sentiment] == answered


def test_short_french_is_not_taken_for_english():
    assert not is_other_language("Quel horrible souvenir !", ["fr"])


@pytest.mark.parametrize("languages", ["en", ["english"]])
def test_languages_must_be_codes(starter, languages):
    with pytest.raises(sentiport.SentiportError, match="ISO 639-1"):
        knowing(starter, languages)


def test_the_languages_of_training_texts():
    texts = [ENGLISH] * 10 + [FRENCH] * 30 + [HEBREW] * 5 + [DUTCH] + ["ok", "👍", ""] * 100
    assert languages_of(texts) == ["fr", "en", "he"]
    assert languages_of(["ok", ""]) == []


@given(st.text(st.characters()), st.sampled_from(sorted(CODES)))
def test_the_detector_takes_any_character_and_any_code(noise, code):
    assert is_other_language(f"{noise[:5]} {FRENCH * 3}\0\ud83d\x85\ufffe", [code]) == (
        code != "fr"
    )


def test_evaluate_says_why_texts_count_as_wrong(write_labels, starter, caplog):
    labels = write_labels({"text": text, "sentiment": "negative"} for text in (ENGLISH, FRENCH))
    assert sentiport.evaluate(labels, starter)["accuracy"] == 50
    assert "1 of 2" in caplog.text
    assert "multilingual" in caplog.text


def flagged(texts):
    return sum(is_other_language(text, ["en"]) for text in texts) / len(texts)


def test_real_reviews_in_other_languages(data):
    with (data / "exports/trustpilot_bank_three_languages.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert flagged([row["text"] for row in rows if row["language"] != "en"]) >= 0.95
    assert flagged([row["text"] for row in rows if row["language"] == "en"]) == 0
    spanish = read_labels(data / "semeval/2016_restaurants_spanish_test.xml")
    assert flagged([example.text for example in spanish]) > 0.75


@pytest.mark.parametrize("name", ["google_play_bank_app", "app_store_utf16", "trustpilot_travel"])
def test_real_reviews_in_english(data, name):
    assert flagged(read_reviews(data / f"exports/{name}.csv").texts) < 0.003
