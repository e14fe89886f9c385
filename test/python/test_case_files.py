"""Each line of a case file is a call of nnpool.pool, whose options have the keys' names."""

import bfloat16
import nnpool
import numpy as np
import pytest

TYPES = {"f32": np.float32, "f16": np.float16, "bf16": np.float32, "s8": np.int8, "u8": np.uint8, "s16": np.int16}
NOT_OPTIONS = {
    "name",
    "source",
    "op",
    "dtype",
    "shape",
    "input",
    "output_shape",
    "output",
    "indices",
    "tolerance",
    "error",
}


def numbers(values):
    return np.array([float(value) for value in values])


def options_of(case):
    options = {key: value for key, value in case.items() if key not in NOT_OPTIONS}
    for key in options.keys() & {"input_quant", "output_quant"}:
        options[key] = (float(case[key]["scale"]), case[key]["zero_point"])
    for key in options.keys() & {"empty_value", "p"}:
        options[key] = float(case[key])
    if "clamp" in case:
        options["clamp"] = [None if end is None else float(end) for end in case["clamp"]]
    if "output_dtype" in case:
        options["output_dtype"] = TYPES[case["output_dtype"]]
    return options


def input_of(case):
    if "input" in case:
        values = numbers(case["input"]).astype(TYPES[case["dtype"]]).reshape(case["shape"])
    else:
        values = np.zeros(case["shape"], TYPES[case["dtype"]])
    return bfloat16.from_float32(values) if case["dtype"] == "bf16" else values


def test_case(case):
    x, options = input_of(case), options_of(case)
    if case.get("error"):
        with pytest.raises(ValueError, match=": "):
            nnpool.pool(x, case["op"], **options)
        return

    outputs = [nnpool.pool(x, case["op"], **options)]
    if "indices" in case:
        output, indices = nnpool.pool(x, case["op"], return_indices=True, **options)
        assert indices.ravel().tolist() == case["indices"]
        outputs.append(output)

    output_type = case.get("output_dtype", case["dtype"])
    tolerance = case.get("tolerance", {})
    expected = numbers(case["output"]).astype(TYPES[output_type]).astype(np.float64)
    for output in map(bfloat16.to_float32, outputs) if output_type == "bf16" else outputs:
        assert output.dtype == TYPES[output_type]
        assert list(output.shape) == case["output_shape"]
        got = output.ravel().astype(np.float64)
        np.testing.assert_allclose(got, expected, rtol=tolerance.get("rel", 0), atol=tolerance.get("abs", 0))
