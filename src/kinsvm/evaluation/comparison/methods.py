"""The methods that `compare` knows, each a function from a draw to the scores of its test rows."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit
from sklearn.utils import get_tags

from kinsvm.common.arrays import Floats, drop_empty_columns, to_dense
from kinsvm.common.errors import InputError, listing
from kinsvm.evaluation.comparison.draws import Draw
from kinsvm.evaluation.comparison.joint import PAPER_COUPLINGS, joint_scores
from kinsvm.evaluation.comparison.summary import BASELINE
from kinsvm.evaluation.comparison.target import Target
from kinsvm.evaluation.metrics import model_scores
from kinsvm.linear.svm import LinearSVMCV
from kinsvm.transfer.moment_svm import PAPER_QS, MomentSVM
from kinsvm.transfer.transfer_svm import TransferSVM

Method: TypeAlias = Callable[[Target, Draw], Floats]


def _svm(target: Target, draw: Draw) -> Floats:
    return _tuned(LinearSVMCV(class_weight=target.class_weight), target, draw)


def _moment(target: Target, draw: Draw, qs: Floats | None = None) -> Floats:
    return _tuned(MomentSVM(target.prior, class_weight=target.class_weight, qs=qs), target, draw)


def _transfer(target: Target, draw: Draw) -> Floats:
    model = TransferSVM(target.prior, class_weight=target.class_weight)
    model.fit(target.X[draw.train], target.y[draw.train], groups=target.groups_of(draw.train))
    return model.decision_function(target.X[draw.test])


def _tuned(model: Any, target: Target, draw: Draw) -> Floats:
    """Tuned on the validation rows if there are any, and otherwise by cross-validation."""
    rows = np.concatenate([draw.train, draw.validation])
    groups = target.groups_of(rows)
    if len(draw.validation):
        split = PredefinedSplit(np.repeat([-1, 0], [len(draw.train), len(draw.validation)]))
        model.set_params(cv=split, refit=False)
        groups = None
    model.fit(target.X[rows], target.y[rows], groups=groups)
    return model.decision_function(target.X[draw.test])


def _forest(target: Target, draw: Draw) -> Floats:
    """Trees split on presence: the unit norm would only blur it with the size of the row."""
    X, columns = drop_empty_columns(target.X[draw.train])
    test = target.X[draw.test][:, columns]
    if target.has_only_tokens:
        X, test = X.sign(), test.sign()
    forest = RandomForestClassifier(class_weight=target.class_weight, random_state=0)
    return forest.fit(X, target.y[draw.train]).predict_proba(test)


def _embeddings(target: Target, draw: Draw) -> Floats:
    """Logistic regression on the sentence embeddings alone. C suits vectors of unit norm."""
    X, test = (to_dense(target.X[rows][:, target.embedded]) for rows in (draw.train, draw.test))
    model = LogisticRegression(class_weight=target.class_weight, max_iter=1000)
    costs = np.full(len(X), 10.0)  # C = 10, in a way that every version of scikit-learn takes
    return model.fit(X, target.y[draw.train], sample_weight=costs).decision_function(test)


def _classifier(template: Any, target: Target, draw: Draw) -> Floats:
    """A scikit-learn classifier, or the one that a function makes from the target's prior."""
    model = clone(template if hasattr(template, "fit") else template(target.prior))
    X, test = target.X[draw.train], target.X[draw.test]
    if not get_tags(model).input_tags.sparse:
        X, columns = drop_empty_columns(X)
        X, test = to_dense(X), to_dense(test[:, columns])
    model.fit(X, target.y[draw.train])
    scores = model_scores(model, test)
    return np.equal.outer(model.predict(test), model.classes_) * 1.0 if scores is None else scores


BUILT_IN: dict[str, Method] = {
    BASELINE: _svm,
    "moment-printed": partial(_moment, qs=PAPER_QS),
    "moment": _moment,
    "transfer": _transfer,
    "multitask": partial(joint_scores, couplings=PAPER_COUPLINGS),
    "pooled": partial(joint_scores, couplings=(math.inf,)),
    "forest": _forest,
    "embeddings": _embeddings,
}
JOINT = {"multitask", "pooled"}
WITHOUT_REHEARSAL = BUILT_IN.keys() - {"transfer"}
DEFAULTS = {
    "few": ("moment", "transfer"),
    "split": ("moment-printed", "moment", "transfer", "multitask"),
}


def choose_methods(methods: Any, protocol: str, features: Any) -> dict[str, Method]:
    """The methods by name, with the baseline first."""
    embeds = getattr(features, "embeddings", None) is not None
    unavailable = () if embeds else ("embeddings",)
    if methods is None or methods == "all":
        offered = (*DEFAULTS[protocol], "embeddings") if methods is None else BUILT_IN
        methods = [name for name in offered if name not in unavailable]
    if isinstance(methods, str) or hasattr(methods, "fit"):
        methods = [methods]
    if isinstance(methods, Mapping):
        named = list(methods.items())
    else:
        named = [(one if isinstance(one, str) else type(one).__name__, one) for one in methods]
    chosen = {BASELINE: BUILT_IN[BASELINE]}
    for name, method in named:
        found = _find(method)
        if chosen.setdefault(str(name), found) is not found:
            raise InputError(
                f"Two methods are named {name!r}. Pass a mapping that gives each its own name."
            )
    if _embeddings in chosen.values() and not embeds:
        raise InputError("The method 'embeddings' needs features with embeddings (--embeddings).")
    return chosen


def _find(method: Any) -> Method:
    if isinstance(method, str) and method in BUILT_IN:
        return BUILT_IN[method]
    if hasattr(method, "fit") or callable(method):
        return partial(_classifier, method)
    raise InputError(
        f"There is no method {method!r}. The methods are {listing(BUILT_IN, limit=20)}."
    )
