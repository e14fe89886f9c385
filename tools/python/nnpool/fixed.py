"""Arithmetic on arrays of Q-format numbers, in which a stored q means q / 2**fractional_bits.

The type is int8, with 0 to 7 fractional bits, or int16, with 0 to 15. Each result is the true one, rounded to nearest
with ties to even, then saturated. Each function returns a new array.
"""

from ._native import add, exp, from_float, inv_sqrt, log, multiply, quantization, reciprocal, to_float

__all__ = ["add", "exp", "from_float", "inv_sqrt", "log", "multiply", "quantization", "reciprocal", "to_float"]
