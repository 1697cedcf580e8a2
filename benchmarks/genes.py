"""RigorousSelector against the usual selectors on three gene expression sets.

python -m benchmarks.genes DATA
"""

import argparse
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

from kinsvm import RigorousSelector
from kinsvm.common.arrays import Floats, Ints

SETS = ("colon", "ALLAML", "Prostate-GE")
SIZES = (10, 30)


def rigorous(X: Floats, y: Ints, size: int | None) -> Any:
    return RigorousSelector(n_features=size).fit(X, y)


def rfe(X: Floats, y: Ints, size: int) -> Any:
    """Recursive elimination: each step drops the weakest tenth of what is left."""
    columns = np.arange(X.shape[1])
    while len(columns) > size:
        weights = np.abs(SVC(kernel="linear").fit(X[:, columns], y).coef_[0])
        columns = columns[np.argsort(-weights)[: max(size, int(0.9 * len(columns)))]]
    pick = FunctionTransformer(lambda rows: rows[:, columns])
    return make_pipeline(pick, SVC(kernel="linear")).fit(X, y)


def anova(X: Floats, y: Ints, size: int) -> Any:
    return make_pipeline(SelectKBest(k=size), SVC(kernel="linear")).fit(X, y)


def anova_tuned(X: Floats, y: Ints, size: int) -> Any:
    pipeline = make_pipeline(SelectKBest(k=size), SVC(kernel="linear"))
    return GridSearchCV(pipeline, {"svc__C": [0.01, 0.1, 1, 10]}).fit(X, y)


def l1_svm(X: Floats, y: Ints, size: int) -> Any:
    """The largest C, found by bisection, at which the L1 SVM has at most `size` features."""
    low, high, best = np.log(1e-3), np.log(10), None
    for _ in range(9):
        middle = (low + high) / 2
        model = LinearSVC(penalty="l1", C=np.exp(middle), tol=1e-3, max_iter=10_000, random_state=0)
        if np.count_nonzero(model.fit(X, y).coef_) <= size:
            low, best = middle, model
        else:
            high = middle
    return best


METHODS: dict[str, Callable[[Floats, Ints, int], Any]] = {
    "RigorousSelector": rigorous,
    "SVM-RFE": rfe,
    "ANOVA, SVM at C = 1": anova,
    "ANOVA, tuned SVM": anova_tuned,
    "L1 SVM": l1_svm,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    # The F statistic complains of each gene that is constant in a fold.
    warnings.filterwarnings("ignore", module="sklearn.feature_selection")
    runs = [(size, name) for size in SIZES for name in METHODS] + [(None, "RigorousSelector")]
    errors, seconds, counts = defaultdict(list), defaultdict(list), []
    for name in SETS:
        arrays = loadmat(options.data / "wide" / f"{name}.mat")
        X, y = arrays["X"].astype(float), arrays["Y"].ravel()
        for seed in range(options.repeats):
            split = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
            scaler = StandardScaler().fit(split[0])
            train, test = map(scaler.transform, split[:2])
            for size, method in runs:
                start = time.process_time()
                model = METHODS[method](train, split[2], size)
                seconds[size, method].append(time.process_time() - start)
                errors[size, method].append(100 * (1 - model.score(test, split[3])))
            counts.append(model.get_support().sum())
        print(f"{name} is done.", file=sys.stderr, flush=True)

    print(f"| Features | Method | {' | '.join(SETS)} | Mean | Less ours | Seconds a fit |")
    print("|---" * 8 + "|")
    for size, method in runs:
        by_set = np.reshape(errors[size, method], (len(SETS), -1)).mean(axis=1)
        lead = np.subtract(errors[size, method], errors[size, "RigorousSelector"])
        paired = f"{lead.mean():+.1f} ± {lead.std(ddof=1) / np.sqrt(len(lead)):.1f}"
        cells = [size or f"tuned: {np.median(counts):g}", method, *(f"{e:.1f}" for e in by_set)]
        cells += [f"{by_set.mean():.1f}", paired * lead.any().item()]
        print("|", " | ".join(map(str, cells)), f"| {np.mean(seconds[size, method]):.2f} |")


if __name__ == "__main__":
    main()
