"""Points the pooling nodes of an ONNX model at nnpool's custom-operator library."""

import argparse

import onnx

DOMAIN = "nnpool"
OPERATORS = ("MaxPool", "AveragePool", "GlobalAveragePool")


def write_defaults(node: onnx.NodeProto) -> None:
    """Gives a windowed node every attribute, since a custom operator has no schema to supply the defaults."""
    given = {attribute.name: attribute for attribute in node.attribute}
    axes = len(given["kernel_shape"].ints)
    defaults = {
        "strides": [1] * axes,
        "dilations": [1] * axes,
        "pads": [0] * (2 * axes),
        "auto_pad": "NOTSET",
        "ceil_mode": 0,
        "count_include_pad": 0,
    }
    node.attribute.extend(onnx.helper.make_attribute(name, defaults[name]) for name in defaults if name not in given)


def rewrite(original: onnx.ModelProto) -> onnx.ModelProto:
    """Returns a copy in which nnpool serves the main graph's float pooling nodes, less those that return indices."""
    # Inferring shapes first records them in the graph, where the nodes after a custom one still find them.
    model = onnx.shape_inference.infer_shapes(original)
    values = [*model.graph.input, *model.graph.value_info, *model.graph.output]
    floats = {value.name for value in values if value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT}
    for node in model.graph.node:
        if node.domain == "" and node.op_type in OPERATORS and node.input[0] in floats and len(node.output) == 1:
            node.domain = DOMAIN
            if node.op_type != "GlobalAveragePool":
                write_defaults(node)
    model.opset_import.append(onnx.helper.make_opsetid(DOMAIN, 1))
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="the model to read")
    parser.add_argument("output", help="the model to write")
    arguments = parser.parse_args()
    model = rewrite(onnx.load(arguments.input))
    onnx.save(model, arguments.output)
    print(f"nnpool serves {sum(node.domain == DOMAIN for node in model.graph.node)} nodes")


if __name__ == "__main__":
    main()
