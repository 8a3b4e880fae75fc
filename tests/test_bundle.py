import hashlib
import io
import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

import sentiport

TINY = Path(__file__).parent / "fixtures/models/format-1/encoder"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(TINY, tmp_path / "model")


def edit_manifest(folder, **changes):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | changes))


def test_a_saved_model_answers_alike(starter, folder):
    starter.save(folder)
    texts = ["Superb lens, dreadful strap.", "Der Kellner war sehr unfreundlich."]
    assert sentiport.load(folder).predict(texts) == starter.predict(texts)
    assert (folder / "README.md").read_text("utf-8") == starter.bundle.card != ""


def put(folder, name, content):
    """A file that the manifest vouches for."""
    (folder / name).write_bytes(content)
    files = json.loads((folder / "manifest.json").read_text())["files"]
    edit_manifest(folder, files=files | {name: hashlib.sha256(content).hexdigest()})


def saved(save, content):
    file = io.BytesIO()
    save(file, content)
    return file.getvalue()


def torch_archive(file, content):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(content))


def link_outside(folder, name):
    (folder / name).symlink_to((folder / name).rename(folder.parent / name))


def spoil_setting(folder):
    settings = json.loads((folder / "manifest.json").read_text())["settings"]
    settings["decoder"]["review_temperature"] = "warm"
    edit_manifest(folder, settings=settings)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda f: (f / "network.onnx").write_bytes(b"cut"), "network.onnx has changed"),
        (lambda f: put(f, "network.onnx", b"cut"), "does not open"),
        (lambda f: (f / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        (lambda f: (f / "manifest.json").unlink(), "no manifest.json"),
        (shutil.rmtree, "does not exist"),
        (lambda f: (f / "manifest.json").write_text("[1"), "manifest.json is not valid"),
        (lambda f: (f / "manifest.json").write_text("[" * 10**5), "manifest.json is not valid"),
        (lambda f: edit_manifest(f, format="1"), "manifest.json is not valid"),
        (lambda f: edit_manifest(f, settings={}), "'decoder' is missing"),
        (spoil_setting, "does not open"),
        (lambda f: edit_manifest(f, format=99, files=None), "format 99.*Upgrade"),
        (lambda f: edit_manifest(f, method="new"), "method 'new'.*Upgrade"),
        (lambda f: edit_manifest(f, files={"../secret.json": ""}), "secret.json' lies outside"),
        (lambda f: edit_manifest(f, files={"C:secret.json": ""}), "lies outside"),
        (lambda f: link_outside(f, "network.onnx"), "network.onnx is a link to outside"),
        (lambda f: link_outside(f, "manifest.json"), "manifest.json is a link to outside"),
        (lambda f: link_outside(f, "README.md"), "README.md is a link to outside"),
        (lambda f: put(f, "run.py", b"print()"), "run.py is no ONNX"),
        (lambda f: put(f, "network.onnx", pickle.dumps({"a": 1})), "network.onnx is a pickle"),
        (lambda f: put(f, "a.npy", saved(np.save, np.array([{}]))), "a.npy is a pickle"),
        (lambda f: (f / "a.bin").write_bytes(saved(torch_archive, {})), "a.bin is a pickle"),
        (lambda f: (f / "a.pkl").write_bytes(pickle.dumps({}, 0)), "a.pkl is a pickle"),
    ],
)
def test_a_refusal_names_the_model_and_the_cause(folder, harm, message):
    harm(folder)
    with pytest.raises(sentiport.SentiportError, match=message) as refusal:
        sentiport.load(folder)
    assert str(folder) in str(refusal.value)


def test_weights_in_another_file_are_refused(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)  # Where ONNX Runtime would look for them.
    onnx.save(onnx.load(folder / "network.onnx"), "split.onnx", save_as_external_data=True)
    put(folder, "network.onnx", Path("split.onnx").read_bytes())
    with pytest.raises(sentiport.SentiportError, match="weights from outside"):
        sentiport.load(folder)


def test_a_linked_folder_with_a_users_notes_opens(folder):
    (folder / "notes.txt").write_text("Trained in March.")
    (folder / "README.md").unlink()
    (folder.parent / "latest").symlink_to(folder)
    assert sentiport.load(folder.parent / "latest").bundle.id == sentiport.load(TINY).bundle.id


def test_saving_spares_a_folder_that_is_not_ours(starter, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my web app"}')
    with pytest.raises(sentiport.SentiportError, match="already holds other files"):
        starter.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["manifest.json"]
