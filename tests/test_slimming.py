import synthetic
import torch

from sentiport.runtime.model import Model
from sentiport.text import Words
from sentiport.training.export import export_encoder, layer_weights, recover_encoder
from sentiport.training.slimming import Slimming, best_units, slimmed


def test_pruning_drops_the_unit_that_another_can_stand_in_for():
    torch.manual_seed(0)
    active = torch.randn(500, 5)
    active[:, 3], active[:, 4] = 2 * active[:, 0], 1  # A copy, and the bias.
    weight = torch.randn(3, 5)
    kept, mended = best_units(active.T @ active, weight, 3)
    assert kept.tolist() in ([0, 1, 2], [1, 2, 3])
    places = [*kept.tolist(), 4]
    assert torch.allclose(active[:, places] @ mended[:, places].T, active @ weight.T, atol=0.05)


def test_a_slimmed_starter_is_smaller_and_answers_alike(starter):
    texts = [record["text"] for record in synthetic.reviews(synthetic.SOURCE, 60)]
    plan = Slimming(layers=3, units=512, steps=30)
    encoder = slimmed(recover_encoder(starter.bundle), list(map(Words.of, texts)), plan, 0, None)
    bundle = export_encoder(encoder, starter.predictor.decoder)
    assert layer_weights(bundle) == 3 * 384 * (4 * 384 + 2 * 512)
    pairs = zip(starter.predict(texts), Model(bundle).predict(texts), strict=True)
    assert sum(full.sentiment == slim.sentiment for full, slim in pairs) >= 57
