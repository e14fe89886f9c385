#include "limits/measure.hpp"

#include <chrono>

#include "bare_loops.hpp"
#include "cases/tensor.hpp"
#include "limits/demand.hpp"

namespace nnpool::bench {
namespace {

double microseconds_a_call(const Loop& loop, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) loop();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

// The first call warms the cache, and says how many make a burst that is long enough for the clock. A call that is too
// slow for the cache to matter is not repeated.
double least_microseconds(const Loop& loop, int bursts) {
  constexpr double kShortestBurst = 20;
  constexpr double kTooSlowToRepeat = 20'000;
  double least = microseconds_a_call(loop, 1);
  for (int burst = 0; burst < bursts && least < kTooSlowToRepeat; ++burst) {
    least = std::min(least, microseconds_a_call(loop, static_cast<int>(kShortestBurst / (least + 0.01)) + 1));
  }
  return least;
}

// The number of elements from the input's first to its last, gaps included.
std::int64_t input_span(const testing::Layer& layer) {
  const Dims shape = layer.input_shape();
  if (layer.input_strides.size() == 0) return shape.elements();
  std::int64_t span = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) span += (shape[axis] - 1) * layer.input_strides[axis];
  return span;
}

}  // namespace

void measure(const Workload& workload, Timing& timing) {
  const tools::DataType& type = *workload.type;
  const testing::Layer& layer = workload.layer;
  const auto plan = (layer.float_output ? type.plan_to_float : type.plan)(layer.descriptor(), best_isa());
  const Demand demand = demand_of(workload);

  const std::int64_t span = input_span(layer);
  const auto input = tools::Tensor::random(type, span + static_cast<std::int64_t>(kFloorSpareBytes));
  // The indices follow the output in one buffer, which the floor writes too.
  const tools::Tensor output(type, static_cast<std::int64_t>(demand.bytes_written / type.bytes + kFloorSpareBytes));
  const std::size_t output_bytes =
      static_cast<std::size_t>(plan->output_shape().elements()) * layer.output_type(type).bytes;
  auto* indices = reinterpret_cast<std::int64_t*>(output.data() + (output_bytes + 63) / 64 * 64);
  if (workload.with_nan) type.store(input.data() + static_cast<std::size_t>(span / 2) * type.bytes, testing::kNan);

  const Loop run = [&] { plan->run(input.data(), output.data()); };
  const Loop run_with_indices = [&] { plan->run_with_indices(input.data(), output.data(), indices); };
  timing.kernel = workload.with_indices ? plan->indices_kernel_name() : plan->kernel_name();
  timing.run = std::min(timing.run, least_microseconds(workload.with_indices ? run_with_indices : run, 6));
  for (const Loop& loop : floor_loops({input.data(), demand.bytes_read, output.data(), demand.bytes_written})) {
    timing.floor = std::min(timing.floor, least_microseconds(loop, 2));
  }
  const double microseconds_a_byte = least_microseconds(add_in_registers, 2) / kAddedBytes;
  timing.arithmetic = std::min(timing.arithmetic, microseconds_a_byte * demand.bytes_computed);
}

}  // namespace nnpool::bench
