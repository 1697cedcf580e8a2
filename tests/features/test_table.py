import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from kinsvm import IndexedFeatures, InputError, InputWarning, TableFeatures

MIXED = {
    "age": [20.0, None, 40.0],
    "colour": ["Red", "red ", "blue"],
    "note": ["it came very late", "all is well here", None],
}


def by_name(features, X):
    matrix = sparse.csr_array(features.transform(X)).toarray()
    return dict(zip(features.get_feature_names_out(), matrix.T.tolist(), strict=True))


def test_numbers_as_in_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(5, 3, size=(30, 4))
    X[rng.random(X.shape) < 0.2] = np.nan
    X[:, 3] = 0.1
    scaled = StandardScaler().fit(X[:20]).transform(X[20:])
    np.testing.assert_allclose(
        TableFeatures().fit(X[:20]).transform(X[20:]), np.nan_to_num(scaled), atol=1e-12
    )
    filled = SimpleImputer().fit(X[:20]).transform(X[20:])
    np.testing.assert_allclose(
        TableFeatures(standardize=False).fit(X[:20]).transform(X[20:]), filled
    )


def test_huge_numbers_do_not_overflow():
    assert TableFeatures().fit_transform([[1e300], [-1e300]]).tolist() == [[1], [-1]]


@pytest.mark.parametrize("library", [pl, pd])
def test_mixed_columns(library):
    frame = library.DataFrame(MIXED)
    columns = by_name(TableFeatures().fit(frame), frame)
    assert columns["age"] == [-0.2, 0, 0.2]
    assert columns["colour=red"] == [0.2, 0.2, 0]
    assert columns["note:late"] == pytest.approx([0.5, 0, 0])


def test_columns_are_found_by_name():
    features = TableFeatures().fit(pl.DataFrame(MIXED))
    other = pl.DataFrame(MIXED).select("note", "colour", extra=1, AGE="age")
    assert by_name(features, other) == by_name(features, pl.DataFrame(MIXED))
    with pytest.raises(InputError, match="lacks the column 'colour'"):
        features.transform(other.drop("colour"))


def test_extend_keeps_and_appends():
    source = pl.DataFrame(MIXED)
    features = TableFeatures().fit(source)
    for step in range(2):
        target = source.with_columns(
            pl.Series(f"size{step}", [1, 2, 3]), colour=pl.lit(f"new{step}"), note=pl.lit("odd")
        )
        source = target
        before, features = features, features.extend(target)
        old, new = by_name(before, target), by_name(features, target)
        assert list(new)[: len(old)] == list(old)
        assert {name: new[name] for name in old} == old
        assert new[f"colour=new{step}"] == [0.2] * 3
        assert f"size{step}" in new


def test_a_target_may_lack_some_columns_of_the_prior():
    target = pl.DataFrame(MIXED).drop("age")
    with pytest.warns(InputWarning, match="'age'"):
        extended = TableFeatures().fit(pl.DataFrame(MIXED)).extend(target)
    assert by_name(extended, target)["age"] == [0, 0, 0]


def test_needing_makes_the_other_columns_optional():
    frame = pl.DataFrame(MIXED)
    features = TableFeatures().fit(frame).needing(np.array([1]))
    assert by_name(features, frame.select("colour"))["colour=blue"] == [0, 0, 0.2]
    assert by_name(features, frame)["age"] == [-0.2, 0, 0.2]
    with pytest.raises(InputError, match="'colour'"):
        features.transform(frame.drop("colour"))


def test_indexed_features_follow_the_index():
    features = IndexedFeatures().fit(sparse.csr_array([[0, 0, 1.0, 0, 2]]))
    wider = sparse.csr_array([[3.0, 0, 4, 0, 0, 0, 5], [0, 0, 0, 0, 6, 0, 0]])
    assert by_name(features, wider) == {"2": [4, 0], "4": [0, 6]}
    assert list(by_name(features.extend(wider), wider).items())[2:] == [
        ("0", [3, 0]),
        ("6", [5, 0]),
    ]
