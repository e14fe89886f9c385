// The entry points of <nnpool/microkernels.hpp>, on tiles that fit the first or second level of cache.

#include <benchmark/benchmark.h>

#include <functional>
#include <nnpool/microkernels.hpp>
#include <nnpool/plan.hpp>
#include <string>

#include "cases/tensor.hpp"
#include "registration.hpp"
#include "time_ratio.hpp"

namespace nnpool::bench {
namespace {

constexpr std::size_t kChannels = 128;

using Call = std::function<void(const void* input, void* output)>;

void add_row(const char* name, const char* type_name, Isa isa, std::size_t input_pixels, std::size_t output_pixels,
             const Call& call) {
  const std::string row = std::string("microkernel/") + name + "/" + type_name + "/" + isa_name(isa);
  benchmark::RegisterBenchmark(row.c_str(), [=](benchmark::State& state) {
    const tools::DataType& type = tools::data_type_named(type_name);
    const auto input = tools::Tensor::random(type, static_cast<std::int64_t>(input_pixels * kChannels));
    const tools::Tensor output(type, static_cast<std::int64_t>(output_pixels * kChannels));
    for ([[maybe_unused]] auto iteration : state) {
      call(input.data(), output.data());
      benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(input.bytes() + output.bytes()));
  });
}

template <class Params>
Params accepted(const Result<Params>& params) {
  if (!params) throw tools::Refusal(params.status().message());
  return *params;
}

// A 7x7 plane, as at the head of most image classifiers.
template <class T, Op op, Layout layout>
void add_global(const char* name, Isa isa, GlobalKernel<T, op, layout> kernel) {
  constexpr std::size_t kCells = 49;
  constexpr std::size_t kStride = layout == Layout::channels_first ? kCells : kChannels;
  const auto params = accepted(GlobalParams<T, op, layout>::make(kCells));
  add_row(name, testing::element_type<T>().name, isa, kCells, 1, [=](const void* input, void* output) {
    kernel(static_cast<const T*>(input), kStride, static_cast<T*>(output), kChannels, params);
  });
}

// One row of a padded 3x3 window of stride 2.
template <class T, Op op>
void add_window_row(const char* name, Isa isa, RowKernel<T, op> kernel) {
  constexpr std::size_t kRows = 3;
  constexpr std::size_t kWidth = 56;
  const auto params = accepted(RowParams<T, op>::make(kRows, kWidth, Window({3}).stride({2}).padding({1}, {1})));
  const auto call = [=](const void* input, void* output) {
    kernel(static_cast<const T*>(input), kWidth * kChannels, kChannels, static_cast<T*>(output), kChannels, kChannels,
           params);
  };
  add_row(name, testing::element_type<T>().name, isa, kRows * kWidth, params.output_width(), call);
}

// A row so small that the cost of the call shows: four 2x2 windows of 16 channels. `over_plan` is the microkernel's
// time over that of a plan for the same row.
void time_tiny_row(benchmark::State& state, Isa isa, bool expected) {
  constexpr std::size_t kWidth = 8;
  constexpr std::size_t kPixel = 16;
  const Descriptor layer =
      Descriptor(Op::max, Layout::channels_last, {1, 2, kWidth, kPixel}).window(Window({2, 2}).stride({2, 2}));
  const Plan<float> plan = accepted(make_plan<float>(layer, isa));
  auto params = accepted(RowParams<float, Op::max>::make(2, kWidth, Window({2}).stride({2})));
  if (expected) params = params.for_calls(kWidth * kPixel, kPixel, kPixel, kPixel);
  auto kernel = row_max<float>(isa);
  benchmark::DoNotOptimize(kernel);
  alignas(64) const float input[2 * kWidth * kPixel] = {};
  alignas(64) float output[kWidth / 2 * kPixel] = {};

  const auto call = [&] { kernel(input, kWidth * kPixel, kPixel, output, kPixel, kPixel, params); };
  for ([[maybe_unused]] auto iteration : state) call();
  state.counters["over_plan"] = time_ratio(call, [&] { plan.run(input, output); });
}

template <class... T>
void add_types(Isa isa) {
  (add_global("global_average_cw", isa, global_average_cw<T>(isa)), ...);
  (add_global("global_average_wc", isa, global_average_wc<T>(isa)), ...);
  (add_global("global_max_cw", isa, global_max_cw<T>(isa)), ...);
  (add_global("global_max_wc", isa, global_max_wc<T>(isa)), ...);
  (add_window_row("row_average", isa, row_average<T>(isa)), ...);
  (add_window_row("row_max", isa, row_max<T>(isa)), ...);
}

}  // namespace

void register_microkernels() {
  for (const Isa isa : tools::available_isas()) {
    add_types<float, float16, bfloat16, std::int8_t, std::uint8_t, std::int16_t>(isa);
    for (const bool expected : {false, true}) {
      const std::string row =
          std::string("microkernel/tiny_row") + (expected ? "_for_calls" : "") + "/f32/" + isa_name(isa);
      benchmark::RegisterBenchmark(row.c_str(), time_tiny_row, isa, expected);
    }
  }
}

}  // namespace nnpool::bench
