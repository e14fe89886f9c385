"""Pooling kernels for inference engines, on NumPy arrays and PyTorch tensors."""

from . import fixed
from ._native import best_isa, max_unpool, pool
from ._native import version as __version__

__all__ = ["__version__", "best_isa", "fixed", "max_unpool", "pool"]
