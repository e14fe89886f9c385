// Each fixed-point function on each instruction set, beside a plain loop of libm call, round and saturate.
// Rows are named fixed/<function>/<type>.<fractional bits>/<instruction set or libm>.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <nnpool/fixed_point.hpp>
#include <random>
#include <string>
#include <vector>

namespace nnpool {
namespace {

constexpr std::size_t kCount = 4096;

// Inputs lie in the function's domain: from `least` up, and never zero.
template <class T, class Loop>
void add_row(const std::string& name, int least, Loop loop) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    std::mt19937 random(1);
    std::uniform_int_distribution<int> draw(least, std::numeric_limits<T>::max());
    std::vector<T> input(kCount);
    std::vector<T> output(kCount);
    for (T& q : input) {
      while (q == 0) q = static_cast<T>(draw(random));
    }
    while (state.KeepRunning()) {
      const Status status = loop(input.data(), output.data());
      if (!status) state.SkipWithError(status.message());
      benchmark::DoNotOptimize(output.data());
      benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kCount));
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(2 * kCount * sizeof(T)));
  });
}

// `real` works in double: libm's float functions are too coarse to round 16 bits correctly.
template <class T, class Real>
void add_function(const std::string& function, int bits, int least, Status (*ours)(const T*, T*, std::size_t, int, Isa),
                  Real real) {
  const std::string row = "fixed/" + function + "/s" + std::to_string(8 * sizeof(T)) + "." + std::to_string(bits) + "/";
  add_row<T>(row + "libm", least, [=](const T* input, T* output) {
    const double one = 1 << bits;
    const double step = 1 / one;
    for (std::size_t i = 0; i < kCount; ++i) {
      const double rounded = std::rint(real(input[i] * step) * one);
      output[i] =
          static_cast<T>(std::clamp<double>(rounded, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    }
    return Status();
  });
  for (const Isa isa : all_isas) {
    if (!isa_available(isa)) continue;
    add_row<T>(row + isa_name(isa), least,
               [=](const T* input, T* output) { return ours(input, output, kCount, bits, isa); });
  }
}

template <class T>
void add_format(int bits) {
  constexpr int kLowest = std::numeric_limits<T>::min();
  add_function<T>("exp", bits, kLowest, fixed::exp<T>, [](double x) { return std::exp(x); });
  add_function<T>("log", bits, 1, fixed::log<T>, [](double x) { return std::log(x); });
  add_function<T>("reciprocal", bits, kLowest, fixed::reciprocal<T>, [](double x) { return 1 / x; });
  add_function<T>("inv_sqrt", bits, 1, fixed::inv_sqrt<T>, [](double x) { return 1 / std::sqrt(x); });
}

// With 14 fractional bits most results are large, and so most often too near a tie for a float to decide.
[[maybe_unused]] const bool kRegistered = [] {
  add_format<std::int8_t>(4);
  add_format<std::int16_t>(8);
  add_format<std::int16_t>(14);
  return true;
}();

}  // namespace
}  // namespace nnpool
