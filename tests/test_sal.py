import random

import numpy as np
import pytest
import synthetic
import torch

import sentiport
from sentiport.runtime.sal import SalReading
from sentiport.runtime.session import open_session
from sentiport.runtime.vocabulary import Vocabulary
from sentiport.schema import Example
from sentiport.training.adversary import reverse_gradient
from sentiport.training.export import to_onnx
from sentiport.training.lexicon import read_lexicon, starter_lexicon
from sentiport.training.networks.sal import DualMemory, SalNetwork
from sentiport.training.sal import SalSettings, SalTrainer
from sentiport.training.sal_batches import collate, sentence_rows
from sentiport.training.vectors import read_vectors

SOURCE = synthetic.reviews(synthetic.SOURCE, 200)
TARGET = synthetic.reviews(synthetic.TARGET, 200)


@pytest.fixture
def network():
    torch.manual_seed(0)
    return SalNetwork(torch.randn(30, 12), memory=True).eval()


@pytest.fixture
def batch():
    torch.manual_seed(1)
    rows = [
        torch.stack([torch.randint(n, (size,)) for n in (30, 2, 5, 13)], 1) for size in (3, 7, 5, 1)
    ]
    return collate(rows[:2], rows[2:])


@torch.no_grad()
def test_the_memory_follows_the_papers_formulas():
    torch.manual_seed(0)
    memory = DualMemory().double().eval()
    for weight in memory.parameters():
        weight.uniform_(-0.1, 0.1)
    sentences = torch.rand(2, 4, 100, dtype=torch.double) - 0.5
    features = memory(sentences, None)
    g_a, g_o, g_ao = ([tensor[:, k] for k in range(50)] for tensor in memory.tensors)

    def f(h, m, theta, slices):
        transformed = h + torch.relu(theta[0] @ torch.cat([h, m]) + theta[1])
        return torch.stack([m @ g @ transformed for g in slices])

    theta_a, theta_o = (
        (torch.cat([words.weight, memories.weight], dim=1), words.bias)
        for words, memories in zip(memory.of_words, memory.of_memory, strict=True)
    )
    for number, words in enumerate(sentences):
        m_a, m_o = memory.memories
        for hop in range(2):
            r_a = [torch.cat([f(h, m_a, theta_a, g_a), f(h, m_o, theta_o, g_ao)]) for h in words]
            r_o = [
                torch.cat([f(h, m_o, theta_o, g_o), f(h, m_a, theta_a, [g.T for g in g_ao])])
                for h in words
            ]
            updates = []
            for side, relations in enumerate((r_a, r_o)):
                exps = torch.stack([torch.exp(memory.scorers[side] @ r) for r in relations])
                alpha = exps / exps.sum()
                torch.testing.assert_close(features.attention[number, :, hop, side], alpha)
                updates.append(sum(a * h for a, h in zip(alpha, words, strict=True)))
            m_a, m_o = m_a + updates[0], m_o + updates[1]
        torch.testing.assert_close(features.aspect[number], torch.stack(r_a))
        torch.testing.assert_close(features.opinion[number], torch.stack(r_o))


@torch.no_grad()
def test_padding_and_export_change_no_result(network, batch):
    graph = to_onnx(network, {"word_ids": batch.word_ids[:1]}, SalReading._fields)
    session = open_session(graph.SerializeToString())
    padded = network(batch.word_ids, batch.mask)
    for row, length in enumerate(batch.mask.sum(1)):
        ids = batch.word_ids[row : row + 1, :length]
        exported = session.run(None, {"word_ids": ids.numpy()})
        for together, alone, in_onnx in zip(padded, network(ids), exported, strict=True):
            np.testing.assert_allclose(together[row, :length], alone[0], atol=1e-4)
            np.testing.assert_allclose(in_onnx, alone, atol=1e-4)


def test_conflicting_spans_are_not_taught():
    example = Example("odd tea", mentions=(), unscored=((4, 7),))
    [row] = sentence_rows(example, Vocabulary(["tea"]), {"odd"})
    assert row.tolist() == [[0, 1, 0, 0], [1, 0, -1, -1]]


def test_the_reversed_gradient():
    features = torch.tensor([1.0, -2.0], requires_grad=True)
    passed = reverse_gradient(features, 0.1)
    (passed * torch.tensor([3.0, 5.0])).sum().backward()
    assert passed.tolist() == [1, -2]
    assert features.grad.tolist() == pytest.approx([-0.3, -0.5])


SHARED = {"boundary_lstm", "memory"}


@pytest.mark.parametrize(("aligned", "upper"), [("boundary", set()), ("unified", {"unified_lstm"})])
def test_each_stage_updates_only_its_own_parameters(network, batch, aligned, upper):
    trainer = SalTrainer(network, SalSettings(aligned=aligned))

    def changed_by(stage):
        before = {name: weight.clone() for name, weight in network.named_parameters()}
        trainer.update(stage(batch))
        return {n.split(".")[0] for n, w in network.named_parameters() if not w.equal(before[n])}

    heads = {"unified_lstm", "boundary_head", "unified_head", "opinion_head"}
    for _ in range(2):  # The second time, Adam has momentum for every parameter.
        assert changed_by(trainer.task_loss) == SHARED | heads
        assert changed_by(trainer.domain_loss) == SHARED | upper | {"discriminator"}


@pytest.mark.parametrize("selective", [True, False])
@torch.no_grad()
def test_the_domain_loss_weighs_each_word_by_its_aspect_attention(network, batch, selective):
    expected = 0
    for row, domain in enumerate((0, 0, 1, 1)):
        features = network.features(batch.word_ids[row, batch.mask[row]][None])
        errors = -network.discriminator(features.aspect[0]).log_softmax(-1)[:, domain]
        expected += (errors * (features.attention[0, :, 1, 0] if selective else 1)).mean()
    loss = SalTrainer(network, SalSettings(selective=selective)).domain_loss(batch)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)


@pytest.fixture(scope="module")
def adapted(write_labels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sal")
    texts = [record["text"] for record in TARGET]
    sentiport.adapt(texts, folder, labels=write_labels(SOURCE), method="sal", steps=200)
    return folder


def test_it_finds_aspects_that_only_the_target_has(adapted, write_labels):
    unseen = write_labels(synthetic.reviews(synthetic.TARGET, 60, seed=1))
    scores = sentiport.evaluate(unseen, adapted)
    assert set(scores) == {"ad_f1", "ads_f1"}
    assert scores["ads_f1"] > 70


def test_its_model_runs_without_torch_and_with_exact_offsets(adapted, command, tmp_path):
    (tmp_path / "r.txt").write_text("😀 Hi.  The   Screen was AWFUL!\n", "utf-8")
    result = command("analyze", "r.txt", "--model", adapted, without=["torch", "gensim"])
    assert result.returncode == 0
    mentions = (tmp_path / "r-sentiport/mentions.csv").read_text("utf-8")
    assert "\n1,13,19,Screen,negative," in mentions
    assert "Overall" not in (tmp_path / "r-sentiport/report.html").read_text("utf-8")


def test_explain_shows_both_attentions_at_each_hop(adapted, command, open_page, tmp_path):
    text = "today the screen was awful ."
    titles = [f"{side} attention, hop {hop}" for hop in (1, 2) for side in ("Aspect", "Opinion")]
    result = command("explain", text, "--model", adapted, "--out", "why.html")
    assert [line for line in result.stdout.splitlines() if "attention" in line] == titles
    page = open_page(tmp_path / "why.html")
    assert page.locator(".attention h2").all_inner_texts() == titles
    maps = sentiport.explain(text, adapted).maps
    for attention, section in zip(maps, page.locator(".attention").all(), strict=True):
        assert sum(attention.weights) == pytest.approx(1, abs=1e-4)
        darkest = section.locator("span").nth(int(np.argmax(attention.weights)))
        assert darkest.evaluate("e => getComputedStyle(e).backgroundColor") == "rgb(255, 170, 30)"


def test_own_vectors_and_lexicon_and_the_seed(write_labels, tmp_path):
    rng = random.Random(0)
    words = ["Soup", "unmet", "awful"]
    lines = [" ".join([word, *(f"{rng.random():.2f}" for _ in range(5))]) for word in words]
    (tmp_path / "glove.txt").write_text("\n".join(lines) + "\n")
    (tmp_path / "word2vec.txt").write_text("\n".join(["3 5", *lines]) + "\n")
    (tmp_path / "lexicon.txt").write_text("; a comment\nAwful\t0\r\n\ngreat,1\n")
    assert read_vectors(tmp_path / "glove.txt").words == ["soup", "unmet", "awful"]
    assert read_lexicon([tmp_path / "lexicon.txt"]) == {"awful", "great"}

    options = {"labels": write_labels(SOURCE), "lexicon": tmp_path / "lexicon.txt", "steps": 2}
    first, second = (
        sentiport.adapt(["the mouse is poor"], method="sal", vectors=tmp_path / name, **options)
        for name in ("glove.txt", "word2vec.txt")
    )
    assert first.bundle.id == second.bundle.id
    assert b'"unmet"' in first.bundle.files["vocabulary.json"]


def test_the_starter_supplies_opinion_words():
    lexicon = starter_lexicon([record["text"] for record in TARGET[:60]])
    assert lexicon >= {"great", "lovely", "awful", "poor"}
    assert lexicon.isdisjoint({"the", "screen", "was"})


OVERLAP = {
    "text": "the wine list",
    "mentions": [{"start": 4, "end": end, "sentiment": "positive"} for end in (8, 13)],
}


@pytest.mark.parametrize(
    ("texts", "records", "cause"),
    [
        (["fine"], [{"text": r["text"], "mentions": []} for r in SOURCE], "have none"),
        (["fine"], [*SOURCE, OVERLAP], "4-8 and 4-13 overlap"),
        (["", None, " "], SOURCE, "all empty"),
        ([], SOURCE, "all empty"),
    ],
)
def test_bad_input_is_refused_before_training(write_labels, tmp_path, texts, records, cause):
    with pytest.raises(sentiport.SentiportError, match=cause):
        sentiport.adapt(texts, tmp_path / "model", labels=write_labels(records), method="sal")
    assert not (tmp_path / "model").exists()
