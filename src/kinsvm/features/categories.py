"""A column of categories to one indicator for each."""

import re
from collections.abc import Collection

from kinsvm.features.columns import fold
from kinsvm.features.tokens import TokenFeatures

_WHOLE_NUMBER = re.compile(r"\+?(-?[0-9]+)\.0*")


class CategoryFeatures(TokenFeatures):
    """One-hot columns. Case, padding, a full stop or 3.0 for 3 make no new category."""

    _noun = "category"

    def _tokenize(self, string: str) -> Collection[str]:
        category = fold(string).removesuffix(".")
        if whole := _WHOLE_NUMBER.fullmatch(category):
            category = whole[1]
        return (category,) if category else ()
