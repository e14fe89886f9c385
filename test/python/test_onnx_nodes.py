"""ONNX's own node tests of its pooling operators, as the onnx package generates them."""

import importlib

import nnpool
import numpy as np
import onnx
import pytest
from onnx.backend.test.case import node as node_cases

OPERATORS = {
    "MaxPool": ("max", "window"),
    "AveragePool": ("average", "window"),
    "LpPool": ("lp", "window"),
    "GlobalMaxPool": ("max", "global"),
    "GlobalAveragePool": ("average", "global"),
}


def load_cases():
    # Importing a module generates its cases. The package's own collector would generate those of every operator.
    for operator in [*OPERATORS, "MaxUnpool"]:
        importlib.import_module(f"{node_cases.__name__}.{operator.lower()}")
    return {case.name: case for case in node_cases._NodeTestCases if len(case.model.graph.node) == 1}


CASES = load_cases()
COUNTS_OVERHANG = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"
FOUR_SPATIAL_AXES = "test_maxunpool_export_4d"


def pool(operator, attributes, x, return_indices, **options):
    op, mode = OPERATORS[operator]
    pads = attributes.get("pads", [])
    auto_pad = attributes.get("auto_pad", b"NOTSET").decode().lower()
    result = nnpool.pool(
        x,
        op,
        mode=mode,
        kernel=attributes.get("kernel_shape"),
        stride=attributes.get("strides"),
        dilation=attributes.get("dilations"),
        pad_begin=pads[: len(pads) // 2],
        pad_end=pads[len(pads) // 2 :],
        auto_pad="explicit" if auto_pad == "notset" else auto_pad,
        ceil_mode=attributes.get("ceil_mode", 0),
        count_padding=attributes.get("count_include_pad", 0),
        p=attributes.get("p", 2),
        index_base="tensor_column_major" if attributes.get("storage_order") else "tensor",
        return_indices=return_indices,
        **options,
    )
    return result if return_indices else [result]


def unpool(attributes, values, indices, output_shape=None):
    axes = zip(values.shape[2:], attributes["kernel_shape"], attributes["strides"], strict=True)
    inferred = [*values.shape[:2], *((size - 1) * stride + kernel for size, kernel, stride in axes)]
    return [nnpool.max_unpool(values, indices, inferred if output_shape is None else output_shape, index_base="tensor")]


def outputs_of(node_case, **options):
    node = node_case.model.graph.node[0]
    attributes = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
    inputs, expected = node_case.data_sets[0]
    if node.op_type == "MaxUnpool":
        return unpool(attributes, *inputs)
    return pool(node.op_type, attributes, inputs[0], return_indices=len(expected) == 2, **options)


def check(node_case, **options):
    for got, wanted in zip(outputs_of(node_case, **options), node_case.data_sets[0][1], strict=True):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, rtol=node_case.rtol, atol=node_case.atol)


def test_every_operator_has_cases():
    assert {case.model.graph.node[0].op_type for case in CASES.values()} == {*OPERATORS, "MaxUnpool"}


@pytest.mark.parametrize("name", sorted(CASES.keys() - {COUNTS_OVERHANG, FOUR_SPATIAL_AXES}))
def test_node(name):
    check(CASES[name])


def test_one_case_divides_by_taps_that_overhang_the_padding():
    with pytest.raises(AssertionError):
        check(CASES[COUNTS_OVERHANG])
    check(CASES[COUNTS_OVERHANG], divisor=5**3)


def test_one_case_has_more_axes_than_nnpool_takes():
    with pytest.raises(ValueError, match="five axes"):
        check(CASES[FOUR_SPATIAL_AXES])
