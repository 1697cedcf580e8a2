"""Sentence embeddings from an ONNX encoder, for texts of any length."""

import hashlib
import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from types import ModuleType

import numpy as np

from kinsvm.common.arrays import Floats, reciprocal
from kinsvm.common.errors import InputError, import_extra
from kinsvm.common.progress import track

WINDOW_TOKENS = 128  # sentence encoders are trained on short passages, and lose focus on long ones
MOST_WINDOWS = 4
_REMEMBERED_TEXTS = 50_000
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_POOLING_FILE = "1_Pooling/config.json"


class Encoder:
    """One model, and the vectors of the texts that it has lately seen.

    A long text is cut into equal windows, of which at most `MOST_WINDOWS`, spread from its start
    to its end, are averaged. Each text is encoded alone, so no other text can change its vector.
    """

    def __init__(self, folder: Path) -> None:
        model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
        vocabulary, pooling = folder / "tokenizer.json", folder / _POOLING_FILE
        if model is None or not vocabulary.is_file():
            wanted = f"tokenizer.json, and {' or '.join(_MODEL_FILES)}"
            raise InputError(f"The embedding model in {folder} needs {wanted}.")
        runtime, tokenizers = _require("onnxruntime"), _require("tokenizers")
        self.digest = _digest(model, vocabulary)
        try:
            self._session = runtime.InferenceSession(model, providers=["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_str(_without_length_limits(vocabulary))
            # From version 1.0 a tokenizer must be compiled before it encodes.
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            settings = json.loads(pooling.read_bytes()) if pooling.is_file() else {}
            self._pool_first_token = bool(settings.get("pooling_mode_cls_token"))
            self._opening, self._closing = self._special_tokens()
            self.width = len(self._encode_windows([self._opening + self._closing]))
        except Exception as error:  # neither library has a base class for its errors
            raise InputError(f"The embedding model in {folder} cannot be used: {error}") from error
        self._remembered: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit rows of shape (len(texts), width); an empty text gives zeros."""
        vectors = {text: self._remembered.get(text) for text in texts}
        new = [text for text, vector in vectors.items() if vector is None]
        encoded = {text: self._encode(text) for text in (track(new, "Embedding") if new else ())}
        if len(self._remembered) + len(encoded) > _REMEMBERED_TEXTS:
            self._remembered = {}
        self._remembered |= encoded
        vectors |= encoded
        return np.array([vectors[text] for text in texts], dtype=float).reshape(-1, self.width)

    def _encode(self, text: str) -> Floats:
        ids = self._token_ids(text.encode(errors="replace").decode(), special=False)
        if not ids:
            return np.zeros(self.width, dtype=np.float32)
        needed = -(-len(ids) // (WINDOW_TOKENS - len(self._opening + self._closing)))
        length = -(-len(ids) // needed)
        starts = np.linspace(0, len(ids) - length, min(needed, MOST_WINDOWS)).round().astype(int)
        vector = self._encode_windows(
            [self._opening + ids[s : s + length] + self._closing for s in starts]
        )
        return (vector * reciprocal(np.sqrt(vector @ vector))).astype(np.float32)

    def _encode_windows(self, windows: list[list[int]]) -> Floats:
        ids = np.array(windows, dtype=np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        feed = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        states = self._session.run(None, feed)[0]
        if states.ndim == 3:  # one state for each token
            states = states[:, 0] if self._pool_first_token else states.mean(axis=1)
        return states.mean(axis=0)

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        """What the tokenizer puts before and after a text."""
        bare, framed = (self._token_ids("a", special=special) for special in (False, True))
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]

    def _token_ids(self, text: str, *, special: bool) -> list[int]:
        return [int(i) for i in self._tokenizer.encode(text, add_special_tokens=special).ids]


@lru_cache(maxsize=2)
def open_encoder(name_or_folder: str) -> Encoder:
    """The model in a folder, or the one of that name on Hugging Face."""
    folder = Path(name_or_folder)
    return Encoder(folder if folder.is_dir() else _download(name_or_folder))


def _download(name: str) -> Path:
    """From the local cache if it is there, so that a saved model keeps the version it knows."""
    hub = _require("huggingface_hub")

    def fetch(file: str) -> Path:
        cached = hub.try_to_load_from_cache(name, file)
        return Path(cached if isinstance(cached, str) else hub.hf_hub_download(name, file))

    try:
        vocabulary = fetch("tokenizer.json")
        if not any((vocabulary.parent / file).is_file() for file in _MODEL_FILES):
            for file in (_POOLING_FILE, *_MODEL_FILES):
                try:
                    fetch(file)
                except (hub.errors.EntryNotFoundError, hub.errors.HfHubHTTPError):
                    continue
                if file in _MODEL_FILES:
                    break
    except Exception as error:  # the hub's errors come from several HTTP libraries
        raise InputError(
            f"The embedding model {name!r} is not a folder, and could not be fetched from Hugging "
            f"Face: {str(error).strip().splitlines()[0]}"
        ) from error
    return vocabulary.parent


def _without_length_limits(vocabulary: Path) -> str:
    return json.dumps(json.loads(vocabulary.read_bytes()) | {"truncation": None, "padding": None})


def _digest(*files: Path) -> str:
    digests = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digests.update(hashlib.file_digest(file, "sha256").digest())
    return digests.hexdigest()


def _require(module: str) -> ModuleType:
    return import_extra(module, extra="embed", purpose="Embedding texts")
