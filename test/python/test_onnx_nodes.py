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


def pool(operator, attributes, x, with_indices):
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
        return_indices=with_indices,
    )
    return result if with_indices else [result]


def unpool(attributes, values, indices, output_shape=None):
    axes = zip(values.shape[2:], attributes["kernel_shape"], attributes["strides"], strict=True)
    shape = [*values.shape[:2], *((size - 1) * stride + kernel for size, kernel, stride in axes)]
    output = nnpool.max_unpool(values, indices, shape, index_base="tensor")
    if output_shape is None:
        return [output]
    # ONNX's test counts the indices in the inferred shape, and then pads the result to output_shape.
    return [np.pad(output, [(0, wanted - size) for wanted, size in zip(output_shape, shape, strict=True)])]


def test_every_operator_has_cases():
    assert {case.model.graph.node[0].op_type for case in CASES.values()} == {*OPERATORS, "MaxUnpool"}


@pytest.mark.parametrize("name", CASES)
def test_node(name):
    node_case = CASES[name]
    node = node_case.model.graph.node[0]
    attributes = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
    inputs, expected = node_case.data_sets[0]
    if node.op_type == "MaxUnpool":
        outputs = unpool(attributes, *inputs)
    else:
        outputs = pool(node.op_type, attributes, inputs[0], with_indices=len(expected) == 2)
    for got, wanted in zip(outputs, expected, strict=True):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, rtol=node_case.rtol, atol=node_case.atol)
