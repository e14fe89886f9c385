// Every AVX-512 kernel against AVX2's, which the other tests hold to the reference. Without the reference, this is
// quick enough for an emulator.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <nnpool/fixed_point.hpp>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/guarded_buffer.hpp>
#include <random>
#include <string>
#include <vector>

#include "support/each_type.hpp"

namespace nnpool::testing {
namespace {

// Whole numbers that every type holds, whose sums are exact in any order. They repeat with a prime period.
void fill(const ElementType& type, const GuardedBytes& input) {
  std::minstd_rand random(1);
  const std::size_t period = std::min(input.size(), 1009 * type.bytes);
  for (std::size_t at = 0; at < period; at += type.bytes) {
    type.store(input.data() + at, static_cast<double>(random() % 32) - (type.lowest < 0 ? 16 : 0));
  }
  for (std::size_t at = period; at < input.size(); at += period) {
    std::memcpy(input.data() + at, input.data(), std::min(period, input.size() - at));
  }
}

void expect_same_bits(const Layer& layer, const TestedType& type, bool has_indices) {
  const Subject wide = type.plan_layer(layer, Isa::avx512);
  const Subject narrow = type.plan_layer(layer, Isa::avx2);
  const GuardedBytes input(static_cast<std::size_t>(layer.input_shape().elements()) * type.bytes, Guard::after);
  fill(type, input);
  const auto outputs = static_cast<std::size_t>(wide.output_shape.elements());
  const GuardedBytes got(outputs * layer.output_type(type).bytes, Guard::after);
  const GuardedBytes wanted(got.size(), Guard::after);
  std::vector<std::int64_t> got_indices(has_indices ? outputs : 0);
  std::vector<std::int64_t> wanted_indices(got_indices.size());
  wide.run(input.data(), got.data(), has_indices ? got_indices.data() : nullptr, nullptr);
  narrow.run(input.data(), wanted.data(), has_indices ? wanted_indices.data() : nullptr, nullptr);
  EXPECT_TRUE(std::memcmp(got.data(), wanted.data(), got.size()) == 0 && got_indices == wanted_indices)
      << wide.kernel_of(has_indices) << " on " << describe(layer);
}

NNPOOL_TYPED_SUITE(Twins, any);

TEST_P(Twins, GiveTheBitsOfTheNarrowerKernels) {
  if (!isa_available(Isa::avx512)) GTEST_SKIP() << "this CPU has no AVX-512";
  const std::vector<ListEntry> entries = type().entries(Isa::avx512);
  EXPECT_FALSE(entries.empty());
  for (ListEntry entry : entries) {
    EXPECT_EQ(type().plan_layer(entry.witness, Isa::avx512).kernel_of(entry.has_indices), entry.name);
    expect_same_bits(entry.witness, type(), entry.has_indices);
    // This leaves a last vector that overlaps.
    --(entry.witness.channels > 16 ? entry.witness.channels : entry.witness.axes.back().size);
    if (type().validate(entry.witness.descriptor())) expect_same_bits(entry.witness, type(), entry.has_indices);
  }
}

// AVX2 gives these layers to a stream, a list of taps and a strip, whose twins would leave half their lanes idle.
TEST_P(Twins, ReplaceOtherFamiliesOnNarrowPixelsAndRows) {
  if (!isa_available(Isa::avx512)) GTEST_SKIP() << "this CPU has no AVX-512";
  const auto expect_rival = [&](const Layer& layer, const char* narrow, const char* wide) {
    EXPECT_NE(type().plan_layer(layer, Isa::avx2).kernel_of(false).find(narrow), std::string::npos) << describe(layer);
    EXPECT_NE(type().plan_layer(layer, Isa::avx512).kernel_of(false).find(wide), std::string::npos) << describe(layer);
    expect_same_bits(layer, type(), false);
  };
  const auto half_vector = static_cast<std::int64_t>(32 / type().bytes);
  expect_rival({Op::max, Layout::channels_last, Mode::global, 2, half_vector, {{40}, {40}}}, "stream", "general");
  if (type().bytes != 2 || !type().is_float()) return;
  const Layer sums = {Op::average, Layout::channels_last, Mode::window, 1, 16, {{9, 1}, {40, 3, 1, 1, 1}}};
  expect_rival(sums, "taplist", "general");
  const Axis halved = {10, 3, 2, 1, 1};
  expect_rival({Op::max, Layout::channels_first, Mode::window, 1, 128, {halved, halved}}, "strip", "shortrows");
}

template <class T>
void expect_same_functions() {
  std::vector<T> input(4099);
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = static_cast<T>(i * 37);
  using Function = Status (*)(const T*, T*, std::size_t, int, Isa);
  const Function functions[] = {fixed::exp<T>, fixed::log<T>, fixed::reciprocal<T>, fixed::inv_sqrt<T>};
  for (const Function function : functions) {
    std::vector<T> got(input.size());
    std::vector<T> wanted(input.size());
    ASSERT_TRUE(function(input.data(), got.data(), input.size(), 5, Isa::avx512));
    ASSERT_TRUE(function(input.data(), wanted.data(), input.size(), 5, Isa::scalar));
    EXPECT_EQ(got, wanted);
  }
}

TEST(TwinsOfFixedPoint, GiveTheBitsOfTheScalarKernels) {
  if (!isa_available(Isa::avx512)) GTEST_SKIP() << "this CPU has no AVX-512";
  expect_same_functions<std::int8_t>();
  expect_same_functions<std::int16_t>();
}

}  // namespace
}  // namespace nnpool::testing
