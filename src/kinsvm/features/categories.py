"""A column of categories to one indicator for each."""

import re
from collections.abc import Collection

from kinsvm.features.columns import fold
from kinsvm.features.tokens import TokenFeatures

_WHOLE_NUMBER = re.compile(r"\+?(-?[0-9]+)\.0*")


class CategoryFeatures(TokenFeatures):
    """One-hot columns. Case and padding make no new category, and neither does 3.0 for 3."""

    _noun = "category"

    def _tokenize(self, string: str) -> Collection[str]:
        category = fold(string)
        if whole := _WHOLE_NUMBER.fullmatch(category):
            category = whole[1]
        return (category,) if category else ()
