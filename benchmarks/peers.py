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

# From (values of C, its own tolerance) to a row of weights for each, with any intercept last.
Peer = Callable[[Floats, float], Floats]


def with_constant(X: Matrix) -> Matrix:
    return stack_columns([X, np.ones((X.shape[0], 1))])


def linear_svc(X: Matrix, y: Floats, intercept: bool) -> Peer:
    def fit(C: float, tol: float) -> Floats:
        model = LinearSVC(loss="hinge", C=C, tol=tol, fit_intercept=intercept, random_state=0)
        model.fit(X, y)
        return np.append(model.coef_[0], model.intercept_ if intercept else [])

    return lambda Cs, tol: np.array([fit(C, tol) for C in Cs])


def liblinear(X: Matrix, y: Floats, intercept: bool) -> Peer:
    """The data is converted once, outside the timing."""
    bias = 1 if intercept else -1
    problem = liblinearutil.problem(y, sparse.csr_matrix(X), bias=bias)

    def fit(C: float, tol: float) -> Floats:
        model = liblinearutil.train(problem, f"-s 3 -c {C} -e {tol} -B {bias} -q")
        weights = np.ctypeslib.as_array(model.w, shape=(X.shape[1] + intercept,))
        return weights * model.get_labels()[0]

    return lambda Cs, tol: np.array([fit(C, tol) for C in Cs])


def rehline(X: Matrix, y: Floats, intercept: bool) -> Peer:
    """Each C starts from the last, which the other peers cannot do."""
    rows = with_constant(X) if intercept else X

    def fit(Cs: Floats, tol: float) -> Floats:
        model = ReHLine(tol=tol, U=-y[None], V=np.ones((1, len(y))), warm_start=True)
        return np.array([model.set_params(C=C).fit(rows).coef_ for C in Cs])

    return fit
