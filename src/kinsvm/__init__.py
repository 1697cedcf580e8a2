"""Linear classifiers for few labels and many features.

The names in `__all__` and in `kinsvm.bounds` are the public interface; the subpackages are
internal. Names load on first use, so that the command starts without importing scikit-learn.
`__init__.pyi` is the one list of them.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
