"""Text in any script to weighted word presence and, if asked, a sentence embedding."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from kinsvm.common.arrays import Floats, Ints, Matrix, stack_columns
from kinsvm.common.errors import InputError
from kinsvm.features.embeddings import open_encoder
from kinsvm.features.tokens import TokenFeatures, as_strings

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
# Korean has spaces, but joins particles to its words, so its syllables are paired too.
_PAIRED = rf"[[{_UNSPACED}\p{{Hangul}}]&&\w]"
_PAIRED_RUN = regex.compile(rf"{_PAIRED}+", regex.V1)
_WORD_OR_EMOJI = regex.compile(rf"[\w--{_PAIRED}]+|\p{{Extended_Pictographic}}", regex.V1)
_CHARACTER = regex.compile(r"\X")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_EMBEDDING = "[embedding "  # no word has a bracket


class TextFeatures(TokenFeatures):
    """Word presence × IDF, in rows of unit norm.

    Words are runs of letters and digits, without case, after Unicode normalisation (NFKC). Scripts
    that do not put spaces between words, such as Chinese, Japanese and Thai, give each character
    and each pair of neighbours. An emoji is a word. A word in d of the n fitted texts weighs
    `1 + ln((1 + n) / (1 + d))`, and a word in none weighs as much as the rarest.

    Parameters
    ----------
    embeddings : str, optional
        A sentence encoder in ONNX form: a name on Hugging Face, such as "Xenova/all-MiniLM-L6-v2",
        or a folder. Its unit vector then fills the first columns. Needs the extra `embed`.

    Attributes
    ----------
    vocabulary_ : dict from word to its position among the words
    weights_ : array of shape (n_words,)
    unseen_weight_ : float
        The weight with which a word outside the vocabulary counts in its row's norm.
    encoder_ : dict or None
        The embedding model's "location", "width" and "sha256". Another model is refused.
    """

    _noun = "text"

    def __init__(self, *, embeddings: str | None = None) -> None:
        self.embeddings = embeddings

    def fit_transform(self, X: Any, y: object = None) -> Matrix:
        """`fit` and `transform` in one pass over the texts."""
        return self._beside_embeddings(X, super().fit_transform(X))

    def transform(self, X: Any) -> Matrix:
        """A sparse matrix with one row for each text."""
        return self._beside_embeddings(X, super().transform(X))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """ "[embedding 0]" and so on, if there are any, and then the words."""
        words = super().get_feature_names_out()
        width = self.encoder_["width"] if self.encoder_ else 0
        return np.append(np.array([f"{_EMBEDDING}{j}]" for j in range(width)], dtype=object), words)

    def _fit_tokens(self, X: Any) -> Matrix:
        self.encoder_: dict[str, Any] | None = None
        if self.embeddings is not None:
            given = Path(self.embeddings).expanduser()
            location = str(given.resolve() if given.is_dir() else self.embeddings)
            encoder = open_encoder(location)
            self.encoder_ = {"location": location, "width": encoder.width, "sha256": encoder.digest}
        return super()._fit_tokens(X)

    def _beside_embeddings(self, X: Any, words: Matrix) -> Matrix:
        if self.encoder_ is None:
            return words
        # On another machine, the folder may be only where its relative path says.
        location = self.encoder_["location"]
        encoder = open_encoder(location if Path(location).is_dir() else str(self.embeddings))
        if encoder.digest != self.encoder_["sha256"]:
            raise InputError(
                f"The embedding model {str(self.embeddings)!r} is not the one that these features "
                "were fitted with: its files differ. Restore that model, or fit again."
            )
        return stack_columns([encoder.embed(list(as_strings(X, self._noun))), words])

    def _tokenize(self, string: str) -> Collection[str]:
        if string.isascii():
            return set(_ASCII_WORD.findall(string.lower()))
        text = unicodedata.normalize("NFKC", string).casefold()
        words = set(_WORD_OR_EMOJI.findall(text))
        for run in _PAIRED_RUN.findall(text):
            characters = _CHARACTER.findall(run)
            words.update(characters, map("".join, pairwise(characters)))
        return words

    def _weigh(self, row_counts: Floats, n_rows: int) -> Floats:
        return 1 + np.log((1 + n_rows) / (1 + row_counts))


def embedding_columns(featuriser: Any) -> Ints:
    """Which of a fitted featuriser's columns hold sentence embeddings."""
    if getattr(featuriser, "embeddings", None) is None:
        return np.zeros(0, dtype=np.intp)
    return np.flatnonzero([_EMBEDDING in name for name in featuriser.get_feature_names_out()])
