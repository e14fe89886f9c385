import nnpool
import numpy as np
import pytest
from nnpool import fixed
from numpy.testing import assert_array_equal

FORMATS = pytest.mark.parametrize(("dtype", "bits"), [(np.int8, 4), (np.int16, 11)])


def stored(reals, dtype, bits):
    return np.clip(np.rint(reals * 2.0**bits), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


@FORMATS
@pytest.mark.parametrize(
    ("function", "real"),
    [(fixed.exp, np.exp), (fixed.log, np.log), (fixed.reciprocal, np.reciprocal), (fixed.inv_sqrt, lambda x: x**-0.5)],
)
def test_functions_round_the_true_result(dtype, bits, function, real):
    q = np.arange(1, np.iinfo(dtype).max + 1).astype(dtype)[::-1]
    assert_array_equal(function(q, bits), stored(real(q / 2.0**bits), dtype, bits), strict=True)


@FORMATS
def test_arithmetic_and_conversions(dtype, bits):
    reals = np.random.default_rng(1).normal(0, 4, (2, 3, 50)).astype(np.float32)
    a, b = q = fixed.from_float(reals, bits, dtype)
    assert_array_equal(q, stored(reals, dtype, bits), strict=True)
    x, y = q / 2.0**bits
    assert_array_equal(fixed.to_float(a, bits), x.astype(np.float32), strict=True)
    assert_array_equal(fixed.add(a, b), stored(x + y, dtype, bits))
    assert_array_equal(fixed.multiply(a, b, bits), stored(x * y, dtype, bits))
    sums = nnpool.pool(q, "sum", mode="global", input_quant=fixed.quantization(bits, dtype), output_dtype=np.float32)
    assert_array_equal(sums[0, :, 0], x.sum(axis=1))


def test_refusals():
    q = np.ones(4, np.int8)
    with pytest.raises(ValueError, match="^fractional_bits: "):
        fixed.exp(q, 8)
    with pytest.raises(ValueError, match="^type: "):
        fixed.exp(q.astype(np.uint8), 4)
    with pytest.raises(ValueError, match="^b: "):
        fixed.add(q, q[:3])
    with pytest.raises(TypeError, match="^b: "):
        fixed.add(q, q.astype(np.int16))
    with pytest.raises(TypeError, match="^x: "):
        fixed.from_float(q, 4, np.int8)
