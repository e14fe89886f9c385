from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike, DTypeLike

# Any CPU array with DLPack or the buffer protocol. A result is a PyTorch tensor if the input is, or else a NumPy array.
_Array: TypeAlias = Any
_PerAxis: TypeAlias = int | Sequence[int] | None
_Layout: TypeAlias = Literal["channels_first", "channels_last"]
_IndexBase: TypeAlias = Literal["plane", "tensor", "tensor_column_major", "memory"]

version: str

def best_isa() -> str: ...
def pool(
    x: _Array,
    op: Literal["max", "min", "average", "sum", "lp"],
    *,
    layout: _Layout = "channels_first",
    mode: Literal["window", "global", "adaptive"] = "window",
    kernel: _PerAxis = None,
    stride: _PerAxis = None,
    dilation: _PerAxis = None,
    pad_begin: _PerAxis = None,
    pad_end: _PerAxis = None,
    auto_pad: Literal["explicit", "valid", "same_upper", "same_lower"] = "explicit",
    ceil_mode: bool = False,
    output_size: _PerAxis = None,
    count_padding: bool = False,
    divisor: int | None = None,
    p: float = 2.0,
    lp_mean: bool = False,
    clamp: tuple[float | None, float | None] | None = None,
    input_quant: tuple[float, int] | None = None,
    output_quant: tuple[float, int] | None = None,
    convention: Literal["exact", "tflite", "tflite_mean", "onnxruntime", "pytorch"] = "exact",
    output_dtype: DTypeLike | None = None,
    empty_value: float | None = None,
    mask: ArrayLike | None = None,
    index_base: _IndexBase = "plane",
    return_indices: bool = False,
    out: _Array | None = None,
) -> _Array: ...
def max_unpool(
    values: _Array,
    indices: _Array,
    output_shape: Sequence[int],
    *,
    layout: _Layout = "channels_first",
    fill: float = 0.0,
    index_base: _IndexBase = "plane",
) -> _Array: ...
def exp(x: _Array, fractional_bits: int) -> _Array: ...
def log(x: _Array, fractional_bits: int) -> _Array: ...
def reciprocal(x: _Array, fractional_bits: int) -> _Array: ...
def inv_sqrt(x: _Array, fractional_bits: int) -> _Array: ...
def add(a: _Array, b: _Array) -> _Array: ...
def multiply(a: _Array, b: _Array, fractional_bits: int) -> _Array: ...
def from_float(x: _Array, fractional_bits: int, dtype: DTypeLike) -> _Array: ...
def to_float(x: _Array, fractional_bits: int) -> _Array: ...
def quantization(fractional_bits: int, dtype: DTypeLike) -> tuple[float, int]: ...
