"""Text in any script to word presence × inverse document frequency."""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise

import numpy as np
import regex

from kinsvm.common.arrays import Floats
from kinsvm.features.tokens import TokenFeatures

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
# Korean has spaces, but joins particles to its words, so its syllables are paired too.
_PAIRED = rf"[[{_UNSPACED}\p{{Hangul}}]&&\w]"
_PAIRED_RUN = regex.compile(rf"{_PAIRED}+", regex.V1)
_WORD_OR_EMOJI = regex.compile(rf"[\w--{_PAIRED}]+|\p{{Extended_Pictographic}}", regex.V1)
_CHARACTER = regex.compile(r"\X")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)


class TextFeatures(TokenFeatures):
    """Word presence × IDF, in rows of unit norm.

    Words are runs of letters and digits, without case, after Unicode normalisation (NFKC). Scripts
    that do not put spaces between words, such as Chinese, Japanese and Thai, give each character
    and each pair of neighbours. An emoji is a word. A word in d of the n fitted texts weighs
    `1 + ln((1 + n) / (1 + d))`, and a word in none weighs as much as the rarest.
    """

    _noun = "text"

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
