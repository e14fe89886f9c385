"""Downloads the weights of timm/resnet18.a1_in1k and writes the network as an ONNX model, without PyTorch."""

import argparse
from typing import Any

import onnx
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

REPOSITORY = "timm/resnet18.a1_in1k"


class ResNet18:
    """The nodes of timm's ResNet-18, which name their weights as its checkpoint does."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        x = self.add("Relu", "act1", [self.convolve("image", "conv1", "bn1", size=7, stride=2)])
        x = self.add("MaxPool", "maxpool", [x], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for layer in range(1, 5):
            x = self.block(x, f"layer{layer}.0", stride=1 if layer == 1 else 2)
            x = self.block(x, f"layer{layer}.1", stride=1)
        x = self.add("Flatten", "flatten", [self.add("GlobalAveragePool", "global_pool", [x])])
        self.add("Gemm", "logits", [x, "fc.weight", "fc.bias"], transB=1)

    def add(self, operator: str, name: str, inputs: list[str], **attributes: Any) -> str:
        self.nodes.append(onnx.helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def convolve(self, x: str, conv: str, norm: str, size: int, stride: int) -> str:
        x = self.add("Conv", conv, [x, f"{conv}.weight"], strides=[stride] * 2, pads=[size // 2] * 4)
        statistics = [f"{norm}.{name}" for name in ("weight", "bias", "running_mean", "running_var")]
        return self.add("BatchNormalization", norm, [x, *statistics])

    def block(self, x: str, name: str, stride: int) -> str:
        y = self.add("Relu", f"{name}.act1", [self.convolve(x, f"{name}.conv1", f"{name}.bn1", 3, stride)])
        y = self.convolve(y, f"{name}.conv2", f"{name}.bn2", 3, 1)
        if stride != 1:
            x = self.convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", 1, stride)
        return self.add("Relu", f"{name}.act2", [self.add("Add", f"{name}.add", [x, y])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="the model to write")
    output = parser.parse_args().output

    weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
    graph = onnx.helper.make_graph(
        ResNet18().nodes,
        REPOSITORY,
        [onnx.helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, 224, 224])],
        [onnx.helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, [1, 1000])],
        [onnx.numpy_helper.from_array(w, name) for name, w in weights.items() if "num_batches_tracked" not in name],
    )
    model = onnx.helper.make_model_gen_version(graph, opset_imports=[onnx.helper.make_opsetid("", 19)])
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, output)


if __name__ == "__main__":
    main()
