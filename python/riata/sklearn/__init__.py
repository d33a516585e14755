"""Replacements for scikit-learn's lasso and elastic net, and the same for two classes and for counts.

>>> from riata.sklearn import Lasso
>>> Lasso(alpha=0.1).fit([[0], [1], [2]], [0, 1, 2]).coef_
array([0.85])
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("riata.sklearn needs scikit-learn: pip install scikit-learn")

from ._logistic import LogisticLasso, LogisticLassoCV
from ._paths import enet_path, lasso_path
from ._poisson import PoissonLasso, PoissonLassoCV
from ._regression import ElasticNet, Lasso
from ._regression_cv import ElasticNetCV, LassoCV

__all__ = [
    "ElasticNet",
    "ElasticNetCV",
    "Lasso",
    "LassoCV",
    "LogisticLasso",
    "LogisticLassoCV",
    "PoissonLasso",
    "PoissonLassoCV",
    "enet_path",
    "lasso_path",
]
