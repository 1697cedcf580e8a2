"""The encoder on a real ONNX model small enough to check by hand: a table of token vectors."""

import json

import numpy as np
import polars as pl
import pytest

import kinsvm
from kinsvm.features import embeddings
from tests.families import reviews

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

TOKENS = ["[UNK]", "[CLS]", "[SEP]", "a", "cat", "kitten", "dog", "puppy", "lynx", "wolf"]
TABLE = np.zeros((len(TOKENS), 3), dtype=np.float32)
TABLE[1:3, 2] = 1
TABLE[[4, 5, 8], 0] = TABLE[[6, 7, 9], 1] = 4


def write_model(folder, table=TABLE):
    make, kinds = onnx.helper, onnx.TensorProto
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [make.make_tensor_value_info("input_ids", kinds.INT64, [None, None])],
        [make.make_tensor_value_info("states", kinds.FLOAT, [None, None, 3])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "truncation": {
            "direction": "Right",
            "max_length": 8,
            "strategy": "LongestFirst",
            "stride": 0,
        },
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "decoder": None,
        "model": {
            "type": "WordLevel",
            "unk_token": "[UNK]",
            "vocab": {token: i for i, token in enumerate(TOKENS)},
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    embeddings.open_encoder.cache_clear()
    return str(folder)


@pytest.fixture
def folder(tmp_path):
    return write_model(tmp_path)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the model."""
    texts, encode = [], embeddings.Encoder._encode
    monkeypatch.setattr(
        embeddings.Encoder, "_encode", lambda self, text: texts.append(text) or encode(self, text)
    )
    return texts


def test_the_block_is_the_unit_mean_of_the_token_states(folder):
    features = kinsvm.TextFeatures(embeddings=folder)
    X = features.fit_transform(["cat", ""]).toarray()
    np.testing.assert_allclose(X, [[2 / 5**0.5, 0, 1 / 5**0.5, 1], [0, 0, 0, 0]], atol=1e-6)
    assert features.get_feature_names_out()[2:].tolist() == ["[embedding 2]", "cat"]


def test_the_end_of_a_long_text_counts_as_much_as_its_start(folder):
    ((cats, dogs, _),) = embeddings.open_encoder(folder).embed(["cat " * 2000 + "dog " * 2000])
    assert cats == pytest.approx(dogs)
    assert cats > 0.7


def test_each_distinct_text_is_embedded_once(folder, encoded):
    kinsvm.LinearSVM(features=kinsvm.TextFeatures(embeddings=folder)).fit(
        ["cat", "dog"] * 3, [0, 1] * 3
    ).predict(["dog"])
    assert encoded == ["cat", "dog"]


@pytest.mark.parametrize("featuriser", [kinsvm.TextFeatures, kinsvm.TableFeatures])
def test_sources_are_fitted_on_words_and_the_embedding_still_counts(folder, encoded, featuriser):
    def frame(texts):
        return pl.DataFrame({"text": texts})

    tasks = {topic: reviews(seed, 400, topic) for seed, topic in enumerate(["dvd", "toy"])}
    tasks = {name: (frame(texts), y) for name, (texts, y) in tasks.items()}
    prior = kinsvm.Prior.from_tasks(tasks, features=featuriser(embeddings=folder))
    words_only = kinsvm.Prior.from_tasks(tasks, features=featuriser(), rehearse=False)
    assert prior.directions[:, :3].nnz == 0
    np.testing.assert_allclose(prior.directions[:, 3:].toarray(), words_only.directions.toarray())
    assert len(encoded) == 2 * 256

    model = kinsvm.TransferSVM(prior).fit(frame(["cat", "dog", "kitten", "puppy"]), list("cdcd"))
    assert model.predict(frame(["lynx", "wolf"])).tolist() == ["c", "d"]


def test_a_saved_model_notices_another_encoder(folder, tmp_path):
    model = kinsvm.LinearSVM(features=kinsvm.TextFeatures(embeddings=folder))
    kinsvm.save(model.fit(["cat", "dog"], ["c", "d"]), tmp_path / "pets.model")
    assert kinsvm.load(tmp_path / "pets.model").predict(["wolf"]).tolist() == ["d"]
    write_model(tmp_path, TABLE[::-1].copy())
    with pytest.raises(kinsvm.InputError, match="not the one that these features were fitted with"):
        kinsvm.load(tmp_path / "pets.model").predict(["wolf"])


@pytest.mark.parametrize(
    ("damage", "message"), [(b"", "needs tokenizer"), (b"junk", "cannot be used")]
)
def test_a_folder_without_a_usable_model_is_named(folder, tmp_path, damage, message):
    (tmp_path / "model.onnx").unlink()
    if damage:
        (tmp_path / "model.onnx").write_bytes(damage)
    with pytest.raises(kinsvm.InputError, match=message):
        kinsvm.TextFeatures(embeddings=folder).fit(["cat"])


def test_a_name_is_fetched_from_the_hub(folder, tmp_path, monkeypatch):
    hub = pytest.importorskip("huggingface_hub")

    def download(name, file):
        if name != "someone/pets":
            raise OSError("no such model")
        return str(tmp_path / file)

    monkeypatch.setattr(hub, "hf_hub_download", download)
    assert kinsvm.TextFeatures(embeddings="someone/pets").fit(["cat"]).encoder_["width"] == 3
    with pytest.raises(kinsvm.InputError, match="could not be fetched from Hugging Face: no such"):
        kinsvm.TextFeatures(embeddings="someone/else").fit(["cat"])
