"""What a prior from the other review domains gains when selecting 30 words.

python -m benchmarks.selection_prior DATA
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_selection import f_classif

import kinsvm
from kinsvm import LinearSVMCV, Prior, RigorousSelector
from kinsvm.common.arrays import Floats, Ints, Matrix

N_WORDS = 30
N_TEST = 500


def svm_on_best(merits: Floats, X: Matrix, y: Ints) -> Any:
    scale = np.zeros(len(merits))
    scale[np.argsort(-merits)[:N_WORDS]] = 1
    return LinearSVMCV(feature_scale=scale).fit(X, y)


def models(prior: Prior, X: Matrix, y: Ints) -> dict[str, Any]:
    occurs = X.sum(axis=0) > 0
    statistics = np.zeros(X.shape[1])
    statistics[occurs] = f_classif(X[:, occurs], y)[0]
    return {
        "RigorousSelector, prior": RigorousSelector(n_features=N_WORDS, prior=prior).fit(X, y),
        "RigorousSelector": RigorousSelector(n_features=N_WORDS).fit(X, y),
        "ANOVA, tuned SVM": svm_on_best(statistics, X, y),
        "The prior's top words, tuned SVM": svm_on_best(prior.moments(1), X, y),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--labels", type=int, nargs="+", default=[50, 200])
    options = parser.parse_args()
    data = kinsvm.read(options.data / "reviews.csv.gz")
    names, errors = sorted(data), defaultdict(list)
    # A quarter of the domains at a time are the targets, and the others are their sources.
    for targets in (names[start::4] for start in range(4)):
        sources = {name: data[name] for name in names if name not in targets}
        prior = Prior.from_tasks(sources, features=data.features, rehearse=False)
        for name in targets:
            X, y = prior.features.transform(data[name].X), data[name].y
            rows = np.random.default_rng(names.index(name)).permutation(len(y))
            test = rows[-N_TEST:]
            for n_labels in options.labels:
                for method, model in models(prior, X[rows[:n_labels]], y[rows[:n_labels]]).items():
                    errors[n_labels, method].append(100 * (1 - model.score(X[test], y[test])))

    for (n_labels, method), values in errors.items():
        lead = np.subtract(values, errors[n_labels, "RigorousSelector, prior"])
        print(
            f"{n_labels:4} labels  {method:33} error {np.mean(values):4.1f}  above the first "
            f"{lead.mean():+.1f} ± {lead.std(ddof=1) / np.sqrt(len(lead)):.1f}, "
            f"in {np.sum(lead > 0)} of {len(lead)} domains"
        )


if __name__ == "__main__":
    main()
