"""Compares the custom operators with stock ONNX Runtime on graphs made on the spot. The argument is the library."""

import sys
import unittest
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx.helper import make_node
from rewrite_model import DOMAIN, rewrite


def make_model(nodes: list[onnx.NodeProto], x: NDArray[Any]) -> onnx.ModelProto:
    """A model whose one input, "x", has the type and rank of `x` and any size. It returns every node's outputs."""
    element = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
    inputs = [onnx.helper.make_tensor_value_info("x", element, [None] * x.ndim)]
    outputs = [onnx.ValueInfoProto(name=name) for node in nodes for name in node.output]
    graph = onnx.helper.make_graph(nodes, "test", inputs, outputs)
    return onnx.helper.make_model_gen_version(graph, opset_imports=[onnx.helper.make_opsetid("", 19)])


def run(model: onnx.ModelProto, x: NDArray[Any]) -> Any:
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(sys.argv[1])
    options.intra_op_num_threads = 2
    options.log_severity_level = 4  # errors arrive as exceptions
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return session.run(None, {"x": x})


def uniform(*shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


class SmallGraphTest(unittest.TestCase):
    def check(self, nodes: list[onnx.NodeProto], x: NDArray[Any], served: int) -> None:
        original = make_model(nodes, x)
        rewritten = rewrite(original)
        self.assertEqual(sum(node.domain == DOMAIN for node in rewritten.graph.node), served)
        for got, want in zip(run(rewritten, x), run(original, x), strict=True):
            # An average of values within [-1, 1] is within 4e-6 of the true one.
            np.testing.assert_allclose(got, want, rtol=0, atol=4e-6, strict=True)

    def test_a_chain_of_all_three_operators_on_two_threads(self) -> None:
        nodes = [
            make_node("MaxPool", ["x"], ["a"], kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1]),
            make_node("Neg", ["a"], ["b"]),
            make_node("AveragePool", ["b"], ["c"], kernel_shape=[2, 2]),
            make_node("GlobalAveragePool", ["c"], ["d"]),
        ]
        self.check(nodes, uniform(2, 24, 57, 56), served=3)

    def test_each_attribute_reaches_the_plan(self) -> None:
        options: list[dict[str, Any]] = [
            {"pads": [0, 1, 2, 0]},
            {"dilations": [2, 1]},
            {"strides": [2, 3], "ceil_mode": 1},
            {"strides": [2, 3], "auto_pad": "SAME_UPPER"},
            {"strides": [2, 3], "auto_pad": "SAME_LOWER"},
            {"auto_pad": "VALID"},
        ]
        nodes = [
            make_node(operator, ["x"], [f"{operator}{i}"], kernel_shape=[3, 2], **attributes)
            for operator in ("MaxPool", "AveragePool")
            for i, attributes in enumerate(options)
        ]
        nodes.append(make_node("AveragePool", ["x"], ["y"], kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1))
        self.check(nodes, uniform(1, 5, 12, 13), served=len(nodes))

    def test_one_and_three_spatial_axes(self) -> None:
        self.check([make_node("AveragePool", ["x"], ["y"], kernel_shape=[4])], uniform(1, 3, 20), served=1)
        self.check([make_node("MaxPool", ["x"], ["y"], kernel_shape=[2, 3, 2])], uniform(1, 3, 4, 5, 6), served=1)

    def test_indices_and_other_types_stay_with_the_runtime(self) -> None:
        self.check([make_node("MaxPool", ["x"], ["y", "at"], kernel_shape=[2])], uniform(1, 2, 8), served=0)
        self.check([make_node("MaxPool", ["x"], ["y"], kernel_shape=[2])], uniform(1, 2, 8).astype(float), served=0)

    def test_a_refusal_reaches_the_caller(self) -> None:
        x = uniform(1, 2, 3)
        with self.assertRaisesRegex(Exception, "nnpool: .+"):
            run(rewrite(make_model([make_node("MaxPool", ["x"], ["y"], kernel_shape=[5])], x)), x)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
