"""How arrays go in and come out, and what is refused."""

import ast
import sys
import threading
import tracemalloc
from pathlib import Path

import bfloat16
import nnpool
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def sample(*shape):
    return np.random.default_rng(1).integers(-99, 99, shape).astype(np.float32)


def halved(x):
    n, c, h, w = x.shape
    return x.reshape(n, c, h // 2, 2, w // 2, 2).max(axis=(3, 5))


def halve(x, **options):
    return nnpool.pool(x, "max", kernel=2, stride=2, **options)


def bytes_that_numpy_allocates(call):
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def misaligned(x):
    return np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


ACCEPTED_VIEWS = {
    "dense": lambda x: x,
    "crop": lambda x: x[:, 1:, 2:, 2:-2],
    "permuted": lambda x: x.transpose(1, 0, 2, 3),
    "broadcast and read-only": lambda x: np.broadcast_to(x[:1], x.shape),
}
COPIED_VIEWS = {
    "reversed": lambda x: x[:, :, ::-1],
    "every other column": lambda x: x[..., ::2],
    "column-major": np.asfortranarray,
    "misaligned": misaligned,
}


@pytest.mark.parametrize("name", ACCEPTED_VIEWS | COPIED_VIEWS)
def test_a_view_is_copied_only_if_nnpool_cannot_read_it(name):
    view = (ACCEPTED_VIEWS | COPIED_VIEWS)[name](sample(2, 8, 64, 64))
    assert_array_equal(halve(view), halved(view))
    assert (bytes_that_numpy_allocates(lambda: halve(view)) >= view.nbytes) == (name in COPIED_VIEWS)


def test_the_buffer_protocol_is_enough():
    x = sample(1, 2, 4, 4)
    assert_array_equal(halve(memoryview(x)), halved(x))


def test_bfloat16_comes_and_goes_by_dlpack():
    x = sample(1, 2, 4, 4)
    assert_array_equal(bfloat16.to_float32(halve(bfloat16.from_float32(x))), halved(x))
    assert_array_equal(halve(bfloat16.from_float32(x), output_dtype=np.float32), halved(x))


def test_an_empty_batch_gives_an_empty_array():
    assert halve(sample(0, 3, 4, 4)).shape == (0, 3, 2, 2)


def test_out_may_be_another_slice_of_the_inputs_buffer():
    buffer = sample(1, 4, 4, 6)
    x, out = buffer[..., :3], buffer[..., 3:]
    assert nnpool.pool(x, "sum", layout="channels_last", kernel=1, clamp=(0, None), out=out) is out
    assert_array_equal(out, np.maximum(x, 0))


def test_a_mask_may_have_any_type_or_be_flat():
    x = sample(2, 3, 4)
    mask = np.array([[1, 1, 0], [0, 7, 0]])
    expected = np.stack([x[0, :2].mean(axis=0), x[1, 1]])[:, None]
    for form in mask, mask != 0, mask.astype(np.float32), mask.ravel().tolist(), np.asfortranarray(mask):
        assert_array_equal(nnpool.pool(x, "average", layout="channels_last", mode="global", mask=form), expected)


X = sample(1, 2, 4, 4)


@pytest.mark.parametrize(
    ("error", "blamed", "arguments"),
    [
        (TypeError, "x", {"x": X.astype(np.float64)}),
        (TypeError, "x", {"x": X.astype(np.int32)}),
        (TypeError, "x", {"x": X.astype(X.dtype.newbyteorder())}),
        (TypeError, "x", {"x": X.tolist()}),
        (ValueError, "input_shape", {"x": X[0, 0]}),
        (ValueError, "input_shape", {"x": X[None, None, None]}),
        (ValueError, "op", {"op": "mean"}),
        (ValueError, "layout", {"layout": "NHWC"}),
        (ValueError, "kernel", {"kernel": None}),
        (ValueError, "kernel", {"kernel": [2] * 9}),
        (ValueError, "kernel", {"mode": "global"}),
        (TypeError, "kernel", {"kernel": 2.5}),
        (TypeError, "kernel", {"kernel": np.float32(2.5)}),
        (TypeError, "stride", {"stride": "2"}),
        (ValueError, "lp", {"p": 3}),
        (TypeError, "clamp", {"clamp": 6}),
        (TypeError, "input_quant", {"input_quant": (1.0, 0.5)}),
        (ValueError, "output_type", {"output_dtype": np.int8}),
        (TypeError, "output_dtype", {"output_dtype": np.float64}),
        (ValueError, "mask", {"mask": np.ones((1, 4, 4))}),
        (ValueError, "mask", {"mode": "global", "kernel": None, "mask": np.ones((1, 2, 8))}),
        (ValueError, "mask", {"mode": "global", "kernel": None, "mask": [1] * 16, "return_indices": True}),
        (ValueError, "indices", {"op": "sum", "return_indices": True}),
        (ValueError, "out", {"out": X[:, :, 1:, 1:]}),
        (ValueError, "out", {"out": np.zeros((1, 2, 9), np.float32)}),
        (TypeError, "out", {"out": np.zeros((1, 2, 3, 3), np.float16)}),
        (TypeError, "out", {"out": np.broadcast_to(np.float32(0), (1, 2, 3, 3))}),
        (ValueError, "output_strides", {"out": np.zeros((1, 2, 3, 6), np.float32)[..., ::2]}),
    ],
)
def test_an_error_names_its_argument(error, blamed, arguments):
    with pytest.raises(error, match=f"^{blamed}: "):
        nnpool.pool(**{"x": X, "op": "max", "kernel": 2, **arguments})


def test_other_threads_run_during_a_call():
    x, calling, seen = sample(1, 64, 256, 256), threading.Event(), threading.Event()

    def watch():
        calling.wait()
        seen.set()

    # With so long an interval, the watcher can run only where this thread lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=watch).start()
        out = halve(x)
        calling.set()
        assert any(halve(x, out=out) is out and seen.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("index_type", [np.int64, np.int32])
def test_unpool_puts_each_winner_back(index_type):
    x = np.random.default_rng(1).permutation(96).astype(np.int8).reshape(2, 3, 4, 4)
    values, indices = halve(x, return_indices=True)
    winners = x == values.repeat(2, axis=2).repeat(2, axis=3)
    restored = nnpool.max_unpool(np.asfortranarray(values), indices.astype(index_type), x.shape, fill=-1)
    assert_array_equal(restored, np.where(winners, x, -1))


def test_unpool_refuses_what_does_not_fit():
    values, indices = halve(X, return_indices=True)
    for blamed, places, shape in [
        ("indices", indices + 16, X.shape),
        ("indices", indices[:, :1], X.shape),
        ("output_shape", indices, (1, 2, -4, 4)),
        ("output_shape", indices, (1, 2, 16)),
    ]:
        with pytest.raises(ValueError, match=f"^{blamed}: "):
            nnpool.max_unpool(values, places, shape)


def test_the_stubs_have_the_modules_signatures():
    def outline(definition):
        return [argument.arg for argument in definition.args.args], [
            argument.arg for argument in definition.args.kwonlyargs
        ]

    stubs = ast.parse((Path(nnpool.__file__).parent / "_native.pyi").read_text()).body
    functions = {name: value for name, value in vars(nnpool._native).items() if callable(value)}
    native = [
        ast.parse(function.__nb_signature__[0][0].replace("\\", "") + ": ...").body[0]
        for function in functions.values()
    ]
    assert {each.name: outline(each) for each in stubs if isinstance(each, ast.FunctionDef)} == {
        each.name: outline(each) for each in native
    }
