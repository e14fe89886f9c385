#include "limits/demand.hpp"

#include <algorithm>
#include <cmath>
#include <nnpool/testing/reference_geometry.hpp>

namespace nnpool::bench {
namespace {

using testing::Axis;
using testing::Layer;
using testing::Mode;

constexpr double kFloatBytes = 4;

// A max stays in its own type, bytes are summed in 16 bits, and all else takes 32.
double lane_bytes(const Workload& workload) {
  const auto element_bytes = static_cast<double>(workload.type->bytes);
  if (workload.with_indices || workload.layer.op == Op::lp) return kFloatBytes;
  if (workload.layer.is_extremum()) return element_bytes;
  return element_bytes == 1 ? 2 : kFloatBytes;
}

// What turns a window's sum or maximum into an output. A root takes about as long as 12 additions, a change of scale 6,
// an exact integer division 3, and a float division is one multiplication.
double bytes_to_finish(const Workload& workload) {
  const Layer& layer = workload.layer;
  if (layer.op == Op::lp) return 12 * kFloatBytes;
  if (layer.input_quantization.scale != layer.output_quantization.scale) return 6 * kFloatBytes;
  if (layer.op != Op::average) return 0;
  return (workload.type->is_float() ? 1 : 3) * lane_bytes(workload);
}

}  // namespace

Demand demand_of(const Workload& workload) {
  const Layer& layer = workload.layer;
  const auto inputs = static_cast<double>(layer.input_shape().elements());
  double covered = inputs;
  double values = inputs;  // This many are left after the axes so far.
  double taps = 1;
  double combinations = 0;
  for (const Axis& axis : layer.axes) {
    const auto size = static_cast<double>(axis.size);
    const auto outputs = static_cast<double>(testing::resolve(layer, axis).output);
    const double cells = layer.mode == Mode::window ? static_cast<double>(axis.kernel) : std::max(size / outputs, 1.0);
    // Prefix and suffix runs serve a window of any length with three combinations a value.
    const double reduced = values / size * outputs;
    combinations += std::min(reduced * (cells - 1), 3 * values);
    covered = covered * std::min(outputs * cells, size) / size;
    values = reduced;
    taps *= cells;
  }
  // ONNX Runtime's windows add their taps as floats in a fixed order, so they can share nothing.
  const bool is_ordered = layer.convention == Convention::onnxruntime && layer.op == Op::average &&
                          layer.mode == Mode::window && !workload.type->is_float();
  // Keeping an index takes a comparison and two selections. A square takes one multiplication, and a cube two.
  const double operations =
      combinations * (workload.with_indices ? 3 : 1) + (layer.op == Op::lp ? covered * (layer.p > 2 ? 2 : 1) : 0);
  const double reducing = is_ordered ? values * taps * kFloatBytes : operations * lane_bytes(workload);

  const auto outputs = static_cast<std::size_t>(testing::reference_shape(layer).elements());
  return {static_cast<std::size_t>(std::llround(covered)) * workload.type->bytes,
          outputs * (layer.output_type(*workload.type).bytes + (workload.with_indices ? sizeof(std::int64_t) : 0)),
          reducing + values * bytes_to_finish(workload)};
}

}  // namespace nnpool::bench
