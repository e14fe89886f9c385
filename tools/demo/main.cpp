// nnpool-demo: runs some well-known networks' pooling layers on each instruction set, checks every output against the
// scalar reference, and times them.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <nnpool/testing/reference.hpp>
#include <string>
#include <vector>

#include "cases/layer_file.hpp"
#include "cases/tensor.hpp"

namespace nnpool::tools {
namespace {

struct Pick {
  const char* layer;  // in bench/layers.jsonl
  const char* type;
  Layout layout;
};

constexpr Pick kPicks[] = {
    {"resnet50_stem", "f32", Layout::channels_first},
    {"resnet50_stem", "u8", Layout::channels_last},
    {"resnet50_head", "f32", Layout::channels_first},
    {"vgg16_pool2", "f16", Layout::channels_last},
    {"inception_v3_5d_branch", "f32", Layout::channels_last},
    {"densenet121_transition1", "u8", Layout::channels_first},
    {"mobilenet_v3_se_28", "s8", Layout::channels_last},
    {"yolov8n_sppf", "f32", Layout::channels_last},
    {"pvt_v2_linear_attention", "bf16", Layout::channels_last},
    {"dscnn_kws_head", "s16", Layout::channels_last},
};

double least_microseconds(const AnyPlan& plan, const Tensor& input, const Tensor& output) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(50);
  std::chrono::duration<double, std::micro> least = Clock::duration::max();
  Clock::time_point end;
  do {
    const Clock::time_point start = Clock::now();
    plan.run(input.data(), output.data());
    end = Clock::now();
    least = std::min<decltype(least)>(least, end - start);
  } while (end < deadline);
  return least.count();
}

// Prints a row for each instruction set. Returns how many were wrong.
int show(const Layer& layer) {
  const DataType& type = *layer.type;
  const Tensor input = Tensor::random(type, to_dims(layer.shape).elements());
  const auto expected = testing::Reference(testing::layer_of(layer.descriptor()), type, input.data()).all();
  double scalar_time = 0;
  int wrong = 0;
  for (const Isa isa : available_isas()) {
    const auto plan = type.plan(layer.descriptor(), isa);
    const Tensor output(type, plan->output_shape().elements());
    const double time = least_microseconds(*plan, input, output);
    if (isa == Isa::scalar) scalar_time = time;
    bool is_right = output.size() == expected.size();
    for (std::size_t i = 0; is_right && i < expected.size(); ++i) is_right = expected[i].accepts(output[i]);
    wrong += is_right ? 0 : 1;
    std::printf("%-36s %-7s %-26s %10.1f %8.1fx  %s\n", isa == Isa::scalar ? layer.label().c_str() : "", isa_name(isa),
                plan->kernel_name(), time, scalar_time / time, is_right ? "ok" : "WRONG");
  }
  return wrong;
}

int run() {
  std::printf("%-36s %-7s %-26s %10s %9s  %s\n", "layer/type/channels", "ISA", "kernel", "time, us", "speed-up",
              "check");
  const std::vector<Layer> layers = built_in_layers();
  int wrong = 0;
  for (const Pick& pick : kPicks) {
    const auto layer = std::find_if(layers.begin(), layers.end(), [&](const Layer& l) { return l.name == pick.layer; });
    if (layer == layers.end()) throw std::invalid_argument(std::string("no layer is named ") + pick.layer);
    wrong += show(layer->as(data_type_named(pick.type), pick.layout));
  }
  std::puts(wrong == 0 ? "Every output matches the reference." : "Some outputs do not match the reference.");
  return wrong == 0 ? 0 : 1;
}

}  // namespace
}  // namespace nnpool::tools

int main() {
  try {
    return nnpool::tools::run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "nnpool-demo: %s\n", error.what());
    return 1;
  }
}
