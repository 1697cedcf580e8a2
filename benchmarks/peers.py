"""Other solvers of the hinge-loss SVM on many rows, each as a function from a tolerance to a fit.

They penalise the intercept as the weight of a constant feature, so their problem is ours with
that feature added and no intercept.
"""

from collections.abc import Callable

import numpy as np
from liblinear import liblinearutil
from rehline import ReHLine
from scipy import sparse
from sklearn.svm import LinearSVC

from kinsvm.common.arrays import Floats, Matrix, stack_columns

# From (C, the peer's own tolerance) to the weights, with the intercept last if there is one.
Peer = Callable[[float, float], Floats]


def with_constant(X: Matrix) -> Matrix:
    return stack_columns([X, np.ones((X.shape[0], 1))])


def linear_svc(X: Matrix, y: Floats, intercept: bool) -> Peer:
    def fit(C: float, tol: float) -> Floats:
        model = LinearSVC(loss="hinge", C=C, tol=tol, fit_intercept=intercept, random_state=0)
        model.fit(X, y)
        return np.append(model.coef_[0], model.intercept_ if intercept else [])

    return fit


def liblinear(X: Matrix, y: Floats, intercept: bool) -> Peer:
    """The data is converted once, outside the timing."""
    bias = 1 if intercept else -1
    problem = liblinearutil.problem(y, sparse.csr_matrix(X), bias=bias)

    def fit(C: float, tol: float) -> Floats:
        model = liblinearutil.train(problem, f"-s 3 -c {C} -e {tol} -B {bias} -q")
        weights = np.ctypeslib.as_array(model.w, shape=(X.shape[1] + intercept,))
        return weights * model.get_labels()[0]

    return fit


def rehline(X: Matrix, y: Floats, intercept: bool) -> Peer:
    rows = with_constant(X) if intercept else X

    def fit(C: float, tol: float) -> Floats:
        model = ReHLine(C=C, tol=tol, U=-C * y[None], V=np.full((1, len(y)), C))
        return model.fit(rows).coef_

    return fit
