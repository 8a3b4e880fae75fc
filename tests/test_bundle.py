import json

import pytest

import sentiport


@pytest.fixture
def folder(starter, tmp_path):
    starter.save(tmp_path / "model")
    return tmp_path / "model"


def edit_manifest(folder, **changes):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | changes))


def test_a_saved_model_answers_alike(starter, folder):
    texts = ["Superb lens, dreadful strap."]
    assert sentiport.load(folder).predict(texts) == starter.predict(texts)
    assert (folder / "README.md").read_text("utf-8") == starter.bundle.card != ""


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda f: (f / "network.onnx").write_bytes(b"cut"), "network.onnx has changed"),
        (lambda f: (f / "tokenizer.json").unlink(), "tokenizer.json cannot be read"),
        (lambda f: (f / "manifest.json").unlink(), "no manifest.json"),
        (lambda f: (f / "manifest.json").write_text("[1"), "manifest.json is not valid"),
        (lambda f: edit_manifest(f, format=99), "format 99.*Upgrade"),
        (lambda f: edit_manifest(f, files={"../secret": ""}), "lies outside"),
        (lambda f: edit_manifest(f, settings={}), "does not open"),
    ],
)
def test_damage_is_named(folder, harm, message):
    harm(folder)
    with pytest.raises(sentiport.SentiportError, match=message):
        sentiport.load(folder)


def test_saving_spares_a_folder_that_is_not_ours(starter, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my web app"}')
    with pytest.raises(sentiport.SentiportError, match="already holds other files"):
        starter.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["manifest.json"]
