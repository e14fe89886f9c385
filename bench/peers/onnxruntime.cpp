// ONNX Runtime, on a model of one node, or of one between two transposes.

#include <onnxruntime_cxx_api.h>

#include <iostream>
#include <memory>
#include <numeric>
#include <optional>

#include "contenders.hpp"

namespace nnpool::peers {
namespace {

// Just enough of protobuf's wire format to write the model. The field numbers are those of onnx.proto.
using Bytes = std::string;

Bytes varint(std::uint64_t value) {
  Bytes bytes;
  for (; value > 127; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}

Bytes field(unsigned number, std::int64_t value) {
  return varint(number << 3) + varint(static_cast<std::uint64_t>(value));
}

Bytes field(unsigned number, const Bytes& bytes) { return varint(number << 3 | 2) + varint(bytes.size()) + bytes; }

Bytes attribute(const std::string& name, std::int64_t value) {
  return field(5, field(1, name) + field(3, value) + field(20, 2));
}

Bytes attribute(const std::string& name, const Sizes& values) {
  Bytes bytes = field(1, name) + field(20, 7);
  for (const std::int64_t value : values) bytes += field(8, value);
  return field(5, bytes);
}

Bytes value_info(const std::string& name, std::int64_t type, const Sizes& shape) {
  Bytes sizes;
  for (const std::int64_t size : shape) sizes += field(1, field(1, size));
  return field(1, name) + field(2, field(1, field(1, type) + field(2, sizes)));
}

ONNXTensorElementDataType onnx_type(Type type) {
  constexpr ONNXTensorElementDataType kTypes[] = {
      ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8};
  return kTypes[static_cast<int>(type)];
}

struct Node {
  std::string op_type;
  Bytes attributes;
  bool is_contributed = false;  // in the domain com.microsoft
  bool is_quantised = false;    // takes a scale and a zero point for its input and its output
  bool is_transposed = false;   // takes channels-last tensors, though the model's are channels-first
};

Node reduce_node(const Problem& problem) {
  Sizes axes;
  for (std::size_t axis = 0; axis < problem.input_size.size(); ++axis) {
    axes.push_back(static_cast<std::int64_t>(axis) + (problem.channels_last ? 1 : 2));
  }
  return {problem.op == Op::max  ? "ReduceMax"
          : problem.op == Op::lp ? "ReduceL2"
                                 : "ReduceMean",
          attribute("axes", axes)};
}

std::optional<Node> usual_node(const Problem& problem) {
  Sizes pads = problem.pad_begin;
  pads.insert(pads.end(), problem.pad_end.begin(), problem.pad_end.end());
  Bytes window = attribute("kernel_shape", problem.kernel) + attribute("strides", problem.stride) +
                 attribute("pads", pads) + attribute("ceil_mode", problem.ceil_mode);
  if (problem.op == Op::average) window += attribute("count_include_pad", problem.count_padding);
  const std::string scope = problem.global ? "Global" : "";
  const Bytes window_unless_global = problem.global ? "" : window;

  const bool is_integer = problem.type != Type::f32;
  if (is_integer && problem.op == Op::average) {
    const Bytes layout = attribute("channels_last", problem.channels_last);
    return Node{"QLinear" + scope + "AveragePool", window_unless_global + layout, true, true};
  }
  if (is_integer && problem.channels_last) return Node{"NhwcMaxPool", window, true};
  if (problem.global && (is_integer || problem.channels_last)) return reduce_node(problem);
  if (problem.channels_last) return std::nullopt;  // the CPU provider has no channels-last f32 window
  const char* name = problem.op == Op::max ? "MaxPool" : problem.op == Op::lp ? "LpPool" : "AveragePool";
  return Node{scope + name, window_unless_global};
}

// Only the 8-bit types have channels-last pooling kernels.
std::optional<Node> transposed_node(const Problem& problem) {
  if (problem.channels_last || problem.type == Type::f32) return std::nullopt;
  std::optional<Node> node = usual_node(problem.as_channels_last());
  if (node) node->is_transposed = true;
  return node;
}

// A node of a graph, which moves the axis at position `from` to position `to`.
Bytes transpose(const std::string& input, const std::string& output, std::size_t rank, std::int64_t from,
                std::int64_t to) {
  Sizes order(rank);
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return field(1, field(1, input) + field(2, output) + field(4, "Transpose") + attribute("perm", order));
}

Bytes model_of(const Problem& problem, const Node& node) {
  const std::int64_t type = onnx_type(problem.type);
  const std::string domain = node.is_contributed ? "com.microsoft" : "";
  Bytes inputs = field(1, node.is_transposed ? "x_last" : "x");
  Bytes initializers;
  if (node.is_quantised) {
    const Bytes float_one("\0\0\x80\x3f", 4);
    inputs += field(1, "scale") + field(1, "zero") + field(1, "scale") + field(1, "zero");
    initializers = field(5, field(2, onnx_type(Type::f32)) + field(8, "scale") + field(9, float_one)) +
                   field(5, field(2, type) + field(8, "zero") + field(9, Bytes(1, '\0')));
  }
  const Bytes outputs = field(2, node.is_transposed ? "y_last" : "y");
  Bytes nodes = field(1, inputs + outputs + field(4, node.op_type) + node.attributes + field(7, domain));
  if (node.is_transposed) {
    const std::size_t rank = problem.input_size.size() + 2;
    const auto last = static_cast<std::int64_t>(rank) - 1;
    nodes = transpose("x", "x_last", rank, 1, last) + nodes + transpose("y_last", "y", rank, last, 1);
  }
  const Bytes graph = nodes + field(2, "pooling") + initializers +
                      field(11, value_info("x", type, problem.shape(problem.input_size, problem.channels_last))) +
                      field(12, value_info("y", type, problem.shape(problem.output_size, problem.channels_last)));
  const Bytes opsets = field(8, field(1, "") + field(2, 17)) + field(8, field(1, "com.microsoft") + field(2, 1));
  return field(1, 8) + field(7, graph) + opsets;
}

std::function<void()> runner(const Problem& problem, const Node& node, GraphOptimizationLevel optimisation) {
  static const Ort::Env environment(ORT_LOGGING_LEVEL_FATAL, "nnpool-peers");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetGraphOptimizationLevel(optimisation);
  options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
  const Bytes model = model_of(problem, node);

  struct State {
    Ort::Session session;
    Ort::IoBinding binding{nullptr};
    Ort::RunOptions options{};
  };
  const auto state = std::make_shared<State>(State{Ort::Session(environment, model.data(), model.size(), options)});
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  const auto tensor = [&](void* data, std::size_t bytes, const Sizes& spatial) {
    const Sizes shape = problem.shape(spatial, problem.channels_last);
    return Ort::Value::CreateTensor(memory, data, bytes, shape.data(), shape.size(), onnx_type(problem.type));
  };
  state->binding = Ort::IoBinding(state->session);
  state->binding.BindInput("x", tensor(const_cast<void*>(problem.input), problem.input_bytes(), problem.input_size));
  state->binding.BindOutput("y", tensor(problem.output, problem.output_bytes(), problem.output_size));
  const auto run = [state] { state->session.Run(state->options, state->binding); };
  run();  // some nodes refuse a shape only when they meet it
  // The second run of a graph of several nodes allocates again. That must not count as its first time.
  if (node.is_transposed || optimisation == ORT_ENABLE_ALL) run();
  return run;
}

}  // namespace

void enter_onnxruntime(const Problem& problem, std::vector<Entry>& entries) {
  const std::optional<Node> usual = usual_node(problem);
  if (!problem.has_window || !usual) return;
  const auto enter = [&](Entry::Role role, const Problem& posed, const Node& node, GraphOptimizationLevel level) {
    const std::string method = node.op_type + (level == ORT_ENABLE_ALL ? " optimised" : "");
    const std::string library = std::string("ONNX Runtime") + (node.is_transposed ? kTransposed : "");
    try {
      entries.push_back({role, library, method, runner(posed, node, level)});
    } catch (const Ort::Exception& error) {
      std::cerr << library << " refused " << method << ": " << error.what() << '\n';
    }
  };
  enter(Entry::Role::peer, problem, *usual, ORT_DISABLE_ALL);
  const Problem emptied = problem.emptied();
  enter(Entry::Role::overhead, emptied, *usual_node(emptied), ORT_DISABLE_ALL);
  if (const std::optional<Node> transposed = transposed_node(problem)) {
    enter(Entry::Role::peer, problem, *transposed, ORT_DISABLE_ALL);
    enter(Entry::Role::overhead, emptied, *transposed_node(emptied), ORT_DISABLE_ALL);
  }
  if (problem.type != Type::f32 || problem.channels_last) return;
  // The graph optimiser may reorder the tensor into blocks of channels, and back.
  enter(Entry::Role::peer, problem, *usual, ORT_ENABLE_ALL);
  if (problem.global) enter(Entry::Role::peer, problem, reduce_node(problem), ORT_DISABLE_ALL);
}

std::string onnxruntime_version() { return OrtGetApiBase()->GetVersionString(); }

}  // namespace nnpool::peers
