"""A column of categories to one indicator for each."""

import re
from collections.abc import Collection

from kinsvm.common.arrays import Matrix
from kinsvm.features.columns import fold
from kinsvm.features.tokens import TokenFeatures

_WHOLE_NUMBER = re.compile(r"\+?(-?[0-9]+)\.0*")


class CategoryFeatures(TokenFeatures):
    """A column for each category, which holds `value` in that category's rows.

    Case, padding, a full stop or 3.0 for 3 make no new category.
    """

    _noun = "category"

    def __init__(self, *, value: float = 1.0) -> None:
        self.value = value

    def _unit_rows(self, presence: Matrix) -> Matrix:
        return self.value * super()._unit_rows(presence)

    def _tokenize(self, string: str) -> Collection[str]:
        category = fold(string).removesuffix(".")
        if whole := _WHOLE_NUMBER.fullmatch(category):
            category = whole[1]
        return (category,) if category else ()
