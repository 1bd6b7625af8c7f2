import json
import os
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
import pytest

import jaxemb
from jaxemb import JaxembError
from jaxemb.training.pretrain.continuing import continued_config


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def part(folder, name):
    return next(folder.glob(f"{name}-*"))


def test_a_model_comes_back_whole_and_memory_mapped(model, saved):
    loaded = jaxemb.load(saved, verify=True)
    assert (loaded.words, loaded.history) == (model.words, model.history)
    assert isinstance(loaded.vectors, np.memmap)
    assert np.array_equal(loaded.outputs, model.outputs)
    assert np.array_equal(loaded.vocabulary.counts, model.vocabulary.counts)
    queries = [*model.words, model.words[0] + "s"]
    assert np.array_equal(jaxemb.embed(loaded, queries), jaxemb.embed(model, queries))


def test_files_are_json_and_plain_arrays(saved):
    assert {file.suffix for file in saved.glob("[!.]*")} == {".json", ".npy"}
    assert all(np.load(file, allow_pickle=False).size for file in saved.glob("*.npy"))


def test_a_stored_version_1_model_opens():
    folder = Path(__file__).parent / "stored"
    model = jaxemb.load(folder / "version-1", verify=True)
    expected = json.loads((folder / "version-1-vectors.json").read_bytes())
    np.testing.assert_allclose(jaxemb.embed(model, expected), list(expected.values()), atol=1e-7)
    assert model.outputs.shape == model.vectors.shape
    assert model.history[0].settings["dim"] == model.dim


def test_training_goes_on_with_the_recipe_that_made_a_model(model, corpus):
    old = jaxemb.load(Path(__file__).parent / "stored" / "version-1")
    assert continued_config(old, jaxemb.SkipgramConfig()).recipe == "paper"
    assert continued_config(model, jaxemb.SkipgramConfig()).recipe == "default"
    with pytest.raises(jaxemb.JaxembError, match="recipe must stay"):
        jaxemb.pretrain(
            jax.random.key(0), corpus, jaxemb.SkipgramConfig(recipe="paper"), start=model
        )


def test_a_stored_version_1_model_with_senses_opens():
    folder = Path(__file__).parent / "stored"
    model = jaxemb.load(folder / "version-1-senses", verify=True)
    expected = json.loads((folder / "version-1-senses.json").read_bytes())
    found = jaxemb.disambiguate(model, expected["lines"], expected["positions"])
    np.testing.assert_allclose(found.probabilities, expected["probabilities"], atol=1e-5)
    np.testing.assert_allclose(found.vectors, expected["vectors"], atol=1e-5)
    assert list(map(list, jaxemb.list_senses(model, "bank"))) == expected["senses"]


def test_a_stored_version_2_model_with_layers_and_int8_opens():
    folder = Path(__file__).parent / "stored"
    model = jaxemb.load(folder / "version-2", verify=True)
    expected = json.loads((folder / "version-2-vectors.json").read_bytes())
    np.testing.assert_allclose(jaxemb.embed(model, expected), list(expected.values()), atol=1e-6)
    assert model.int8
    assert len(model.layers) == 3


def test_a_stored_version_3_model_with_phrases_names_and_a_thesaurus_opens():
    folder = Path(__file__).parent / "stored"
    model = jaxemb.load(folder / "version-3", verify=True)
    expected = json.loads((folder / "version-3-answers.json").read_bytes())
    vectors = jaxemb.embed(model, list(expected["vectors"]))
    np.testing.assert_allclose(vectors, list(expected["vectors"].values()), atol=1e-6)
    found = jaxemb.disambiguate(model, expected["lines"], [3, 3])
    np.testing.assert_allclose(found.probabilities, expected["probabilities"], atol=1e-5)
    assert [[s.label, s.typical] for s in jaxemb.list_senses(model, "bank")] == expected["senses"]
    assert list(map(list, model.thesaurus.pairs)) == expected["pairs"]
    assert list(map(model.vocabulary.spell, model.vocabulary.phrases)) == ["heart attack"]


def test_saving_replaces_a_model_and_spares_other_files(saved):
    (saved / "notes.txt").write_text("mine")
    old = jaxemb.load(saved)
    jaxemb.save(replace(old, vectors=old.vectors * 2, subwords=None), saved)
    assert np.array_equal(jaxemb.load(saved, verify=True).vectors, old.vectors * 2)
    names = sorted(file.stem.split("-")[0] for file in saved.glob("[!.]*"))
    assert names == ["counts", "model", "notes", "outputs", "vectors", "words"]


@pytest.mark.parametrize("files_written", range(3))
def test_a_failed_save_leaves_the_old_model(model, saved, monkeypatch, files_written):
    before, allowed = contents(saved), iter(range(files_written))

    def fsync(_):
        jaxemb.load(saved, verify=True)  # As a reader, or a restart after a kill, would find it.
        if next(allowed, None) is None:
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        jaxemb.save(replace(model, vectors=model.vectors * 2, outputs=-model.outputs), saved)
    assert contents(saved) == before


@pytest.mark.parametrize("name", ["thesis.tex", "model.json"])
def test_a_folder_that_is_not_a_model_is_left_alone(model, tmp_path, name):
    (tmp_path / name).write_text('{"format": "layers-model"}')
    before = contents(tmp_path)
    for target in (tmp_path, tmp_path / name, tmp_path / name / "below"):
        with pytest.raises(JaxembError, match="not a (model|folder)"):
            jaxemb.save(model, target)
    assert contents(tmp_path) == before


def test_nan_is_never_saved(model, tmp_path):
    with pytest.raises(JaxembError, match="NaN"):
        jaxemb.save(replace(model, vectors=model.vectors * np.nan), tmp_path / "new")
    assert not (tmp_path / "new").exists()


def edit_manifest(folder, old, new):
    (folder / "model.json").write_text((folder / "model.json").read_text().replace(old, new))


DAMAGE = {
    "is missing": lambda folder: part(folder, "vectors").unlink(),
    "cut short": lambda folder: os.truncate(part(folder, "ngram_table"), 500),
    "not an array": lambda folder: os.truncate(part(folder, "counts"), 0),
    "checksum": lambda folder: part(folder, "words").write_text('["a"]'),
    "is needed": lambda folder: np.save(part(folder, "outputs"), np.zeros(3)),
    "Python objects": lambda folder: np.save(part(folder, "vectors"), np.array([{}])),
    "not JSON": lambda folder: os.truncate(folder / "model.json", 40),
    "lacks 'tokenizer'": lambda folder: edit_manifest(folder, "tokenizer", "other"),
    "not a model's file": lambda folder: edit_manifest(folder, "counts-", "../counts-"),
    "upgrade jaxemb": lambda folder: edit_manifest(folder, '"version": 3', '"version": 99'),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named(saved, message):
    DAMAGE[message](saved)
    with pytest.raises(JaxembError, match=message):
        jaxemb.load(saved)


def test_verify_finds_a_changed_value_and_saving_again_mends_it(model, saved):
    np.load(part(saved, "vectors"), mmap_mode="r+")[5, 5] += 1
    with pytest.raises(JaxembError, match="checksum"):
        jaxemb.load(saved, verify=True)
    jaxemb.save(model, saved)
    assert np.array_equal(jaxemb.load(saved, verify=True).vectors, model.vectors)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_named(model, tmp_path, monkeypatch):
    real = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda p, *a, **k: real(Path("/dev/full") if "draft" in p.name else p, *a, **k),
    )
    with pytest.raises(OSError, match="No space left on device.*new"):
        jaxemb.save(model, tmp_path / "new")


def test_saving_over_a_mapped_model_as_on_windows(model, saved, monkeypatch):
    mapped = {path for path in saved.iterdir() if path.suffix == ".npy"}

    def guarded(act):
        def call(*paths, **options):
            if Path(paths[-1]) in mapped:
                raise PermissionError("the file is in use")
            return act(*paths, **options)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", guarded(os.replace))
        patch.setattr(os, "unlink", guarded(os.unlink))
        jaxemb.save(replace(model, vectors=model.vectors * 2), saved)
        assert np.array_equal(jaxemb.load(saved, verify=True).vectors, model.vectors * 2)
        jaxemb.save(model, saved)
    jaxemb.save(model, saved)
    assert {path for path in saved.iterdir() if path.suffix == ".npy"} == mapped
