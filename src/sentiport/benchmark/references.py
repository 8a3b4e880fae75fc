"""The two bag-of-words references that give TDAN's figures their meaning."""

import random
from collections.abc import Mapping, Sequence

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from torch import Tensor, nn

from sentiport import metrics
from sentiport.schema import Example, Prediction
from sentiport.training import loop
from sentiport.training.adversary import adversarial_loss

LINEAR = {"C": 10.0}
DANN = {"features": 5000, "hidden": 50, "steps": 3000, "half_batch": 32}


def linear(source: Sequence[Example], texts: Sequence[str]) -> list[Prediction]:
    """TF-IDF of unigrams and bigrams with logistic regression, trained on the source alone."""
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(**LINEAR, max_iter=1000),
    )
    model.fit([e.text for e in source], [e.sentiment for e in source])
    return list(map(Prediction, model.predict(texts).tolist()))


def dann(
    source: Sequence[Example],
    held_out: Mapping[str, Sequence[Example]],
    target: Sequence[str],
    texts: Sequence[str],
    seed: int,
) -> dict[str, list[Prediction]]:
    """DANN (Ganin et al., 2016). For each held-out set, the answers of the best weights on it."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    bags = TfidfVectorizer(ngram_range=(1, 2), max_features=DANN["features"], sublinear_tf=True)
    rows = bags.fit_transform([*(example.text for example in source), *target]).astype("float32")
    encoder = nn.Sequential(nn.Linear(rows.shape[1], DANN["hidden"]), nn.Sigmoid())
    classifier, discriminator = (nn.Linear(DANN["hidden"], 2) for _ in range(2))
    network = nn.ModuleList([encoder, classifier, discriminator])
    optimizer = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    negative = torch.tensor([example.sentiment == "negative" for example in source])

    def step(_: int) -> None:
        labelled = rng.sample(range(len(source)), DANN["half_batch"])
        others = rng.sample(range(len(source), rows.shape[0]), DANN["half_batch"])
        features = encoder(torch.from_numpy(rows[labelled + others].toarray()))
        adversarial_loss(features, negative[labelled], classifier, discriminator, 0.1).backward()
        optimizer.step()
        optimizer.zero_grad()

    def dense(reviews: Sequence[str]) -> Tensor:
        return torch.from_numpy(bags.transform(reviews).astype("float32").toarray())

    @torch.no_grad()
    def answers(inputs: Tensor) -> list[Prediction]:
        said = classifier(encoder(inputs)).argmax(-1).tolist()
        return [Prediction("negative" if is_negative else "positive") for is_negative in said]

    checked = {name: dense([e.text for e in examples]) for name, examples in held_out.items()}

    def check(name: str) -> float:
        return metrics.score(held_out[name], answers(checked[name]))["accuracy"]

    best = loop.fit_for_each(network, range(DANN["steps"]), step, check, held_out, checks=20)
    inputs, predictions = dense(texts), {}
    for name, weights in best.items():
        network.load_state_dict(weights)
        predictions[name] = answers(inputs)
    return predictions
