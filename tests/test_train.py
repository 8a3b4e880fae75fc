from contextlib import nullcontext

import numpy as np
import onnx
import pytest
import synthetic
import tokenizers
import torch
import transformers

import sentiport
from sentiport.runtime.model import STARTER
from sentiport.schema import Example, Label
from sentiport.text import Words, fingerprint
from sentiport.training import loop
from sentiport.training.encoder import Schedule
from sentiport.training.export import export_encoder, recover_encoder, round_by_chance
from sentiport.training.selection import hold_out
from sentiport.training.targets import targets_of, without_punctuation

LABELS = synthetic.reviews(synthetic.SOURCE, 300)
SIZE = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 4}


@pytest.fixture(scope="module")
def mpnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mpnet")
    torch.manual_seed(0)
    transformers.MPNetModel(transformers.MPNetConfig(**SIZE, intermediate_size=64)).save_pretrained(
        folder
    )
    vocabulary = tokenizers.Tokenizer.from_file(str(STARTER / "tokenizer.json")).get_vocab()
    specials = {"cls_token": "[CLS]", "sep_token": "[SEP]", "pad_token": "[PAD]"}
    specials |= {"bos_token": "[CLS]", "eos_token": "[SEP]", "mask_token": "[MASK]"}
    transformers.MPNetTokenizer(vocab=vocabulary, **specials).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roberta")
    torch.manual_seed(0)
    pieces = tokenizers.ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces.train_from_iterator([r["text"] for r in LABELS], 400, special_tokens=specials)
    pieces.save_model(str(folder))
    config = transformers.RobertaConfig(**SIZE, intermediate_size=64, vocab_size=400)
    transformers.RobertaModel(config).save_pretrained(folder)
    return folder


def test_train_learns_every_answer_from_a_mix_of_labels(command, write_labels, mpnet, tmp_path):
    spans = write_labels({"text": r["text"], "mentions": r["mentions"]} for r in LABELS[:200])
    stars = write_labels({"text": r["text"], "sentiment": r["sentiment"]} for r in LABELS[100:])
    result = command("train", spans, stars, "--out", "model", "--encoder", mpnet)
    assert result.returncode == 0, result.stderr

    model = sentiport.load(tmp_path / "model")
    unseen = write_labels(synthetic.reviews(synthetic.SOURCE, 50, seed=1))
    assert min(sentiport.evaluate(unseen, model).values()) > 90
    [prediction] = model.predict(["I think the wine list is dreadful."])
    assert [(m.aspect, m.opinion) for m in prediction.mentions] == [("wine list", "dreadful")]
    assert prediction.probabilities["neutral"] == 0
    assert not any(
        str(mpnet.parent).encode() in f.read_bytes() for f in (tmp_path / "model").iterdir()
    )


def test_a_model_of_whole_reviews_names_no_aspect(write_labels, roberta, sample):
    labels = write_labels({"text": r["text"], "sentiment": r["sentiment"]} for r in LABELS)
    model = sentiport.train(labels, encoder=roberta)
    [prediction] = model.predict(["the soup was awful ."])
    assert (prediction.sentiment, prediction.mentions) == ("negative", [])
    assert set(sentiport.evaluate(write_labels(LABELS), model)) == {"accuracy", "macro_f1"}
    assert "named no specific complaint" in sentiport.analyze(sample, model=model).html


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (LABELS[:5], "at least 10"),
        ([r for r in LABELS if r["sentiment"] == "positive"], "Every review .* is positive"),
        ([{"text": r["text"], "mentions": []} for r in LABELS], "no aspect"),
        (LABELS, "Cannot load the encoder"),
    ],
)
def test_what_cannot_be_trained_is_refused(write_labels, tmp_path, records, cause):
    with pytest.raises(sentiport.SentiportError, match=cause):
        sentiport.train(write_labels(records), encoder=tmp_path)


def test_torch_and_onnx_agree_on_the_starters_recovered_weights(starter, sample, monkeypatch):
    monkeypatch.setattr(loop, "mixed_precision", lambda device: nullcontext())
    texts = [line.split(",", 3)[3] for line in sample.read_text("utf-8").splitlines()[1:81]]
    texts.append(" ".join(texts[:20]))
    in_torch = recover_encoder(starter.bundle).predict(texts, starter.predictor.decoder)
    in_onnx = starter.predict(texts)

    scores = [[list(p.probabilities.values()) for p in side] for side in (in_torch, in_onnx)]
    gaps = np.abs(np.subtract(*scores))
    assert gaps.mean() < 0.01
    assert gaps.max() < 0.15
    ours, theirs = (
        {(n, m.start, m.end, m.sentiment) for n, p in enumerate(side) for m in p.mentions}
        for side in (in_torch, in_onnx)
    )
    # Rounding to int8 moves the mentions that lie near a threshold.
    assert len(ours & theirs) > 0.88 * len(ours | theirs) > 100


def test_recovered_weights_can_be_trained_and_exported_again(starter):
    encoder = recover_encoder(starter.bundle)
    lesson = Example("It is a zorp.", "negative")
    other = Example("It is a blick.", "positive")
    schedule = Schedule(epochs=30, learning_rate=3e-4, checks=1)
    decoder = encoder.fit([targets_of(lesson), targets_of(other)], [lesson], schedule, seed=0)
    model = sentiport.Model(export_encoder(encoder, decoder))
    assert [p.sentiment for p in model.predict([lesson.text, other.text])] == [
        "negative",
        "positive",
    ]


def test_a_move_of_under_half_an_int8_step_survives_export(starter):
    def weights(encoder):
        return [layer.output.dense.weight.data for layer in encoder.network.backbone.encoder.layer]

    encoder = recover_encoder(starter.bundle)
    first = [weight.clone() for weight in weights(encoder)]
    largest = first[0].abs().amax(1, keepdim=True)
    move = 0.2 * largest / 64 * (first[0].abs() < 0.9 * largest)
    weights(encoder)[0].add_(move)
    round_by_chance(encoder, seed=0)
    moved, *others = weights(recover_encoder(export_encoder(encoder, starter.predictor.decoder)))
    assert (moved - first[0]).sum() / move.sum() == pytest.approx(1, abs=0.05)
    assert (others[0] - first[1]).abs().mean() < 1e-5


def test_int8_products_cannot_saturate_without_vnni():
    graph = onnx.load(STARTER / "network.onnx").graph
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    products = [weights[node.input[1]] for node in graph.node if node.op_type == "MatMulInteger"]
    assert len(products) == 4 * 6
    assert 2 * 255 * max(np.abs(matrix.astype(int)).max() for matrix in products) < 2**15


def test_the_loop_stops_early_and_keeps_the_best_weights():
    network = torch.nn.Linear(1, 1)
    taken, scores = [], iter([1, 5, 4, 3, 9])

    def step(number):
        taken.append(number)
        network.bias.data.fill_(number)

    loop.fit(network, range(10), step, lambda: next(scores), checks=5, patience=2)
    assert (taken, network.bias.item()) == (list(range(8)), 3)


def test_a_repeated_text_is_never_on_both_sides():
    examples = [Example(form.format(n), "positive") for n in range(50) for form in ("a {}", "A{}!")]
    taught, held_out = hold_out(examples, seed=0)
    assert (len(taught), len(held_out)) == (90, 10)
    assert {fingerprint(e.text) for e in taught}.isdisjoint(fingerprint(e.text) for e in held_out)


def test_targets_follow_their_words_when_punctuation_goes():
    example = Example("Oh, the lid! Awful.", mentions=(Label(8, 11, "negative", (13, 18)),))
    targets = without_punctuation(targets_of(example))
    assert targets.words.strings == Words.of("Oh the lid Awful").strings
    assert targets.tags[:, 0].argmax(axis=1).tolist() == [0, 0, 1, 0]
    assert targets.opinion[2].tolist() == [3, 3]
    assert not targets.tags[:, 1].any()
