import csv
import logging
import random
import shutil

import numpy as np
import pytest
import synthetic
from hypothesis import given
from hypothesis import strategies as st

import sentiport
from sentiport.formats.reviews import read_reviews
from sentiport.runtime.model import STARTER, Model
from sentiport.schema import Example, Label, Mention, Prediction
from sentiport.text import fingerprint
from sentiport.training import adaptation, auto, checkpoint, verbs, verdicts
from sentiport.training.evidence import Change, Evidence
from sentiport.training.export import recover_encoder
from sentiport.training.swapping import swapped

TARGET = synthetic.reviews(synthetic.TARGET, 150)
TEXTS = [record["text"] for record in TARGET]


def labelled(text, *aspects):
    spans = [(text.index(aspect), len(aspect)) for aspect in aspects]
    return Example(text, None, tuple(Label(at, at + n, "positive") for at, n in spans))


@given(st.lists(st.sampled_from(["soup", "wine list", "🙂", "é", "the", "nice", "."]), min_size=1))
def test_swapping_keeps_every_span_on_its_words(parts):
    starts = np.cumsum([0, *(len(part) + 1 for part in parts)]).tolist()
    text = " ".join([*parts, "superb"])
    opinion = (starts[-1], len(text))
    aspects = tuple(
        Label(start, start + len(part), "positive", opinion)
        for part, start in zip(parts, starts, strict=False)
        if part in ("soup", "wine list")
    )
    implicit = Label(opinion[0], opinion[0], "negative", opinion)
    made = swapped([Example(text, None, (*aspects, implicit))], ["USB 🔌 port"], random.Random(0))
    assert len(made) == bool(aspects)
    for new in made:
        assert new.text == text.replace("soup", "USB 🔌 port").replace("wine list", "USB 🔌 port")
        assert [new.text[m.start : m.end] for m in new.mentions] == ["USB 🔌 port"] * len(
            aspects
        ) + [""]
        assert {new.text[slice(*m.opinion)] for m in new.mentions} == {"superb"}


def test_a_usual_aspect_is_swapped_where_it_is_no_aspect_too():
    examples = [
        labelled("good soup", "soup"),
        labelled("fine soup", "soup"),
        labelled("I had soup"),
    ]
    made = {e.text: len(e.mentions) for e in swapped(examples, ["mouse"], random.Random(0))}
    assert made == {"good mouse": 1, "fine mouse": 1, "I had mouse": 0}


def test_self_training_keeps_a_rare_class():
    rng = np.random.default_rng(0)

    def states(negative):
        return rng.normal(size=(len(negative), 20)) + 3 * np.eye(20)[0] * negative[:, None]

    source, target = np.arange(600) % 2 == 0, np.arange(3000) % 20 == 0
    labels = ["negative" if negative else "positive" for negative in source]
    of_source, of_target = states(source), states(target)
    first = verdicts.fit_head(of_source, labels)
    adapted = verdicts.self_trained(first, of_source, labels, of_target, [None] * 3000)
    before, after = (head.probabilities(of_target).argmax(1) == 2 for head in (first, adapted))
    assert abs(after.sum() - before.sum()) <= 1
    assert after[target].mean() > 0.85


@pytest.fixture(scope="module")
def from_encoder(starter, write_labels, tmp_path_factory):
    """From the starter's lowest two layers, with no heads: an encoder that needs no download."""
    folder = tmp_path_factory.mktemp("encoder")
    backbone = recover_encoder(starter.bundle).network.backbone
    backbone.encoder.layer, backbone.config.num_hidden_layers = backbone.encoder.layer[:2], 2
    backbone.save_pretrained(folder)
    shutil.copy(STARTER / "tokenizer.json", folder)
    labels = write_labels(synthetic.reviews(synthetic.SOURCE, 300))
    return sentiport.adapt(TEXTS, labels=labels, encoder=folder)


def test_a_plain_encoder_learns_the_targets_aspects_and_verdicts(from_encoder, write_labels):
    unseen = write_labels(synthetic.reviews(synthetic.TARGET, 60, seed=1))
    scores = sentiport.evaluate(unseen, from_encoder)
    assert scores["ads_f1"] > 70
    assert scores["accuracy"] > 85
    assert "labelled texts: " in from_encoder.bundle.card
    assert from_encoder.languages == ["en"]


def test_a_stopped_run_carries_on_to_the_same_model(tmp_path, monkeypatch, caplog):
    texts = [" ".join(TEXTS[n : n + 8]) for n in range(80)]
    whole = sentiport.adapt(texts)
    assert "The gain is unmeasured" in whole.bundle.card

    step = checkpoint.Checkpoint.step

    def interrupted(self, steps):
        step(self, steps)
        if self.steps == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "_SECONDS_BETWEEN_SAVES", -1)
        patch.setattr(checkpoint.Checkpoint, "step", interrupted)
        with pytest.raises(KeyboardInterrupt):
            sentiport.adapt(texts, tmp_path / "model")
    with pytest.raises(sentiport.SentiportError, match="not a model folder"):
        sentiport.load(tmp_path / "model")

    monkeypatch.setattr(logging.getLogger("sentiport"), "propagate", True)
    with caplog.at_level(logging.INFO, "sentiport"):
        sentiport.adapt(texts, tmp_path / "model")
    assert "Carrying on from step 2" in caplog.text
    assert (
        sentiport.load(tmp_path / "model").bundle.id
        == whole.bundle.id
        != sentiport.load().bundle.id
    )
    assert not list((tmp_path / "model").glob(".*"))


def test_one_star_praise_teaches_nothing(command, tmp_path):
    praise = [f"{o} app, I love it {n}" for o in ("Great", "Excellent") for n in range(40)]
    stars = {"positive": 5, "negative": 1}
    rows = [(r["text"], stars[r["sentiment"]]) for r in TARGET] + [(text, 1) for text in praise]
    with (tmp_path / "r.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("review", "stars"), *rows])
    result = command("adapt", "r.csv", "--out", "model")
    assert result.returncode == 0, result.stderr
    for said in ("noisy labels", "should take about", "plainly contradict", "rated texts: "):
        assert said in result.stderr
    model = sentiport.load(tmp_path / "model")
    assert "rated texts: " in model.bundle.card
    assert min(p.probabilities["positive"] for p in model.predict(praise)) > 0.9


def test_a_file_of_praise_keeps_its_balance_and_its_complaints(data, starter, monkeypatch):
    path = data / "exports/tripadvisor_restaurant.csv"
    rows = read_reviews(path).sample(2000).rows()
    low = [text for text, stars in rows if stars <= 2]
    high = [text for text, stars in rows if stars >= 4][:300]
    monkeypatch.setattr(adaptation, "_WORDS_COMPARED", 5000)
    texts = [Example(t, "negative") for t in low[::2]] + [Example(t, "positive") for t in high]
    model = adaptation.adapt_auto((), texts, None, 0, None)
    assert model.bundle.id != starter.bundle.id

    def complaints(model, texts):
        return sum(p.sentiment == "negative" for p in model.predict(texts))

    assert complaints(model, low) >= complaints(starter, low) > 0
    assert complaints(model, high) <= 3


@pytest.fixture(scope="module")
def always_positive(starter):
    return verdicts.Head(np.zeros((384, 3)), np.array([5.0, 0, 0])).put_in(starter.bundle)


def test_a_collapsed_model_is_not_kept(starter, always_positive, monkeypatch):
    monkeypatch.setattr(auto, "from_starter", lambda start, _: auto.Adapted(start, always_positive))
    audit = [Example("A fine mouse", "positive", audited=True)]
    model = verbs._adapt_auto(audit, list(map(Example, TEXTS)), None, 0, None)
    assert "did harm: negative reviews" in model.bundle.card
    assert model.bundle.id == starter.bundle.id
    assert not model.learnt_from_audit("A fine mouse")


@pytest.mark.parametrize(("complaints", "harm"), [(3, "negative_recall"), (1, None)])
def test_losing_rare_complaints_is_harm(starter, always_positive, complaints, harm):
    held = [Example("I love it", "positive")] * 400
    held += [Example("I hate it", "negative", weight=9 if complaints == 1 else 1)] * complaints
    found = Evidence.gather(starter, Model(always_positive), [], {"texts": held}).harm(1)
    assert found is None if harm is None else harm in found


def test_ratings_correct_the_class_balance():
    rng = np.random.default_rng(0)
    source = np.r_[rng.normal(-1, 1, 300), rng.normal(1, 1, 300)][:, None]
    labels = ["positive"] * 300 + ["negative"] * 300
    target = np.r_[rng.normal(-0.3, 0.5, 950), rng.normal(2, 0.5, 50)][:, None]
    rated = ["positive"] * 950 + ["negative"] * 50
    head = verdicts.self_trained(verdicts.fit_head(source, labels), source, labels, target, rated)
    assert (head.probabilities(target).argmax(1) == 2).mean() == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize(
    ("aspects", "score", "harm"),
    [(1, 79.5, None), (0, 80, "aspects in 50"), (6, 80, "to 300"), (1, 75, "fell from 80.0")],
)
def test_what_counts_as_harm(aspects, score, harm):
    def answers(count):
        return [Prediction(mentions=[Mention(0, 1, "a", "positive", 1)] * count)] * 50

    scores = [Change("labelled texts", 200, "ads_f1", 80, score)]
    found = Evidence(["a b c d e f g h"] * 50, answers(1), answers(aspects), scores).harm(1)
    assert found is None if harm is None else harm in found


def test_no_copy_of_a_held_out_text_is_taught():
    texts = [Example(f"review {n}{mark}", "positive") for n in range(200) for mark in ("", "!")]
    labels = [Example(f"Review {n}", "negative") for n in range(100, 300)]
    job, held_out = adaptation._job(labels, texts, seed=0)
    taught = {fingerprint(example.text) for example in (*job.labelled, *job.texts)}
    assert [len(examples) > 10 for examples in held_out.values()] == [True, True]
    assert taught.isdisjoint(fingerprint(e.text) for own in held_out.values() for e in own)


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (TEXTS[:5] * 20, {}, "at least 30 different texts"),
        (
            [f"Le service est vraiment très lent, jour {n}" for n in range(40)],
            {},
            "model's language",
        ),
        (TEXTS, {"encoder": "some/encoder"}, "Give --labels"),
        (TEXTS, {"steps": 5}, "--steps is for --method sal or tdan"),
        (TEXTS, {"method": "best"}, "no method 'best'"),
    ],
)
def test_bad_input_gets_its_cause(texts, options, cause):
    with pytest.raises(sentiport.SentiportError, match=cause):
        sentiport.adapt(texts, **options)
