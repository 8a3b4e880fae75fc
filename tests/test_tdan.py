import csv
import random

import numpy as np
import pytest
import synthetic
import torch
from sklearn.decomposition import LatentDirichletAllocation

import sentiport
from sentiport.topics import SOURCE, TARGET, TopicModel
from sentiport.training.adversary import adversarial_loss
from sentiport.training.networks.tdan import TdanNetwork, TdanShape
from sentiport.training.tdan import adaptation_rate
from sentiport.training.topic_fitting import fit_topics

FOOD = ["soup", "bread", "salad", "pasta", "sauce"]
TECH = ["screen", "cable", "mouse", "plug", "chip"]
COMMON = ["price", "delivery", "box", "week", "order"]
SHAPES = [TdanShape(16), TdanShape(16, interactive=False), TdanShape(16, specific_layers=0)]


def documents(own, seed):
    """About their own domain, about what both domains share, or about both."""
    rng = random.Random(seed)
    sizes = [(20, 0), (0, 20), (20, 0), (0, 20), (9, 9)] * 16
    return [[*rng.choices(own, k=a), "the", *rng.choices(COMMON, k=b)] for a, b in sizes]


def test_planted_topics_give_each_domain_its_own_words():
    source, target = documents(FOOD, 0), documents(TECH, 1)
    model, specific = fit_topics(source, target, seed=0, topics=3)
    for document, words, own in zip(
        source + target, specific, [FOOD] * 80 + [TECH] * 80, strict=True
    ):
        assert words == [word for word in dict.fromkeys(document) if word in own]
    assert set(model.telling_words(SOURCE, 5)) == set(FOOD)
    assert model.specific_words(["soup", "cable", "the", "cable", "box", "new"]) == ["cable"]


def test_close_domains_fall_back_to_the_most_lopsided_topics(caplog):
    with caplog.at_level("INFO"):
        model, specific = fit_topics(documents(FOOD, 0), documents(FOOD, 1), seed=0, topics=3)
    assert sorted(model.sides) == [TARGET, 0, SOURCE]
    assert caplog.text.count("most lopsided") == 2
    assert any(specific)


def test_topic_inference_matches_the_librarys():
    counts = np.random.default_rng(0).poisson(0.6, (60, 40))
    counts[0] = 0
    lda = LatentDirichletAllocation(7, random_state=0).fit(counts)
    words = [f"w{n}" for n in range(40)]
    saved = TopicModel(words, lda.components_, lda.doc_topic_prior_, [0] * 7).files()
    model = TopicModel.from_files(saved)
    ours = [model.mix(np.repeat(words, row).tolist()) for row in counts]
    np.testing.assert_allclose(ours, lda.transform(counts), atol=1e-3)


def network_of(shape):
    torch.manual_seed(0)
    return TdanNetwork(torch.randn(30, 8), shape).eval().requires_grad_(False)


def test_order_matters_in_the_review_but_not_among_its_specific_words():
    network = network_of(SHAPES[0])
    words, specific = torch.arange(9)[None], torch.tensor([[1, 20, 4, 7]])
    logits = network(words, specific)[0]
    assert torch.allclose(network(words, specific.flip(1))[0], logits, atol=1e-6)
    assert not torch.allclose(network(words.flip(1), specific)[0], logits, atol=1e-4)
    assert not torch.allclose(network(words, specific[:, :2])[0], logits, atol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_padding_changes_no_result(shape):
    network = network_of(shape)
    alone = network(torch.tensor([[3, 4, 5]]), torch.tensor([[1, 4]]))
    padded = network(
        torch.tensor([[3, 4, 5, -1, -1], [9, 8, 7, 6, 5]]), torch.tensor([[1, 4, -1], [1, 8, 7]])
    )
    for one, many in zip(alone, padded, strict=True):
        torch.testing.assert_close(many[:1, : one.shape[1]], one)


def test_the_schedule():
    rates = [adaptation_rate(epoch) for epoch in (0, 1, 2, 50)]
    assert rates == pytest.approx([0, np.tanh(0.1), 0.1, 0.1])


def test_target_features_get_only_the_reversed_domain_gradient():
    torch.manual_seed(0)
    features = torch.randn(4, 3, requires_grad=True)
    classifier, discriminator = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2)
    adversarial_loss(features, torch.tensor([0, 1]), classifier, discriminator, 0.1).backward()
    plain = torch.nn.functional.cross_entropy(discriminator(features), torch.tensor([0, 0, 1, 1]))
    torch.testing.assert_close(
        features.grad[2:], -0.1 * torch.autograd.grad(plain, features)[0][2:]
    )


def write_rated(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("Stars", "Review"), *rows])
    return path


RATED = [
    (5 if record["sentiment"] == "positive" else 1, record["text"])
    for record in synthetic.reviews(synthetic.SOURCE, 300)
]
UNLABELLED = [record["text"] for record in synthetic.reviews(synthetic.TARGET, 200)]


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tdan")
    labels = write_rated(folder / "rated.csv", [*RATED, (3, "so so"), ("", "unrated")])
    model = sentiport.adapt(UNLABELLED, folder / "model", labels=labels, method="tdan", steps=120)
    return model, folder / "model"


def test_it_judges_the_target_and_names_its_words(adapted, write_labels):
    model, _ = adapted
    scores = sentiport.evaluate(write_labels(synthetic.reviews(synthetic.TARGET, 60, 1)), model)
    assert set(scores) == {"accuracy", "macro_f1"}
    assert scores["accuracy"] > 90
    told = model.bundle.card.partition("set the target apart: ")[2].splitlines()[0].split(", ")
    assert set(told[:3]) & set(" ".join(synthetic.TARGET).split())


def test_a_saved_model_agrees_at_any_length_without_torch(adapted, command, tmp_path):
    model, folder = adapted
    texts = ["awful", "the mouse is lovely . " * 100 + "the screen is awful . " * 1500, "😀"]
    predictions = model.predict(texts)
    assert sentiport.load(folder).predict(texts) == predictions
    assert (predictions[1].sentiment, predictions[1].probabilities["neutral"]) == ("negative", 0)

    (tmp_path / "r.txt").write_text("\n".join(texts), "utf-8")
    hidden = ["torch", "gensim", "sklearn", "scipy"]
    assert command("analyze", "r.txt", "--model", folder, without=hidden).returncode == 0
    with (tmp_path / "r-sentiport/reviews.csv").open(encoding="utf-8-sig") as file:
        written = [float(row["p_positive"]) for row in csv.DictReader(file)]
    assert written == pytest.approx([p.probabilities["positive"] for p in predictions], abs=1e-4)


def test_explain_shows_both_maps(adapted):
    [word] = adapted[0].predictor.topics.telling_words(TARGET, 1)
    text = f"the {word} , the {word} !"
    on_review, on_specific = sentiport.explain(text, adapted[0]).maps
    assert (on_review.words, on_specific.words) == (text.split(), ["<specific>", word])
    assert (len(on_review.weights), len(on_specific.weights)) == (6, 2)


@pytest.mark.parametrize(
    ("texts", "rows", "cause"),
    [
        (UNLABELLED, [row for row in RATED if row[0] == 5], "both positive and negative"),
        (UNLABELLED, RATED[:6], "at least 10 different labelled"),
        (UNLABELLED[:3], RATED, "at least 10 different reviews"),
        (
            [f"it is {n}" for n in range(20)],
            [(1 + n % 2 * 4, f"and so {n}") for n in range(20)],
            "no vocabulary",
        ),
    ],
)
def test_bad_input_is_refused(tmp_path, texts, rows, cause):
    (tmp_path / "vectors.txt").write_text("it 0.5 0.5\n")
    labels = write_rated(tmp_path / "rated.csv", rows)
    with pytest.raises(sentiport.SentiportError, match=cause):
        sentiport.adapt(texts, labels=labels, method="tdan", vectors=tmp_path / "vectors.txt")
