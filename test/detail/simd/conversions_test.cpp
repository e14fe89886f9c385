// The 16-bit float conversions, of the public types and of every back end, on all 65,536 values and at every place
// where rounding changes.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "detail/simd/probe.hpp"

namespace nnpool::test {
namespace {

template <class Half>
struct Format {
  int fraction_bits;
  Map<Half, float> Probe::*widen;
  Map<float, Half> Probe::*narrow;

  std::uint32_t infinity() const { return 0x7FFFU >> fraction_bits << fraction_bits; }

  /// By the definition. The pattern of infinity gives the next power of two after the finite values.
  double magnitude(std::uint32_t bits) const {
    const int bias = (1 << (14 - fraction_bits)) - 1;
    const int exponent = static_cast<int>(bits >> fraction_bits);
    const double fraction = std::ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
    return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  }
};

constexpr Format<float16> half = {10, &Probe::widen_f16, &Probe::narrow_f16};
constexpr Format<bfloat16> brain = {7, &Probe::widen_bf16, &Probe::narrow_bf16};

std::uint32_t pattern_of(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

template <class Half>
void expect_widening(const Format<Half>& format) {
  std::vector<Half> all;
  for (std::uint32_t bits = 0; bits < 65536; ++bits) {
    all.push_back(Half::from_bits(static_cast<std::uint16_t>(bits)));
    const auto got = static_cast<float>(all.back());
    const std::uint32_t size = bits & 0x7FFF;
    ASSERT_EQ(std::signbit(got), bits != size) << bits;
    ASSERT_EQ(std::isnan(got), size > format.infinity()) << bits;
    ASSERT_EQ(std::isinf(got), size == format.infinity()) << bits;
    ASSERT_TRUE(size >= format.infinity() || std::fabs(static_cast<double>(got)) == format.magnitude(size)) << bits;
  }
  for (const Probe* probe : available_probes()) {
    std::vector<float> wide(all.size());
    (probe->*format.widen)(all.data(), wide.data(), all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      ASSERT_EQ(pattern_of(wide[i]), pattern_of(static_cast<float>(all[i]))) << probe->name << " widens " << i;
    }
  }
}

template <class Half>
void expect_narrowing(const Format<Half>& format) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> inputs;
  const auto expect = [&](float value, std::uint32_t bits) {
    inputs.insert(inputs.end(), {value, -value});
    return Half(value).bits == bits && Half(-value).bits == (bits | 0x8000);
  };
  for (std::uint32_t bits = 0; bits < format.infinity(); ++bits) {
    const auto tie = static_cast<float>((format.magnitude(bits) + format.magnitude(bits + 1)) / 2);
    ASSERT_TRUE(expect(static_cast<float>(format.magnitude(bits)), bits)) << bits;
    ASSERT_TRUE(expect(std::nextafter(tie, 0.0F), bits)) << bits;
    ASSERT_TRUE(expect(tie, bits + bits % 2)) << bits;
    ASSERT_TRUE(expect(std::nextafter(tie, infinity), bits + 1)) << bits;
  }
  ASSERT_TRUE(expect(std::numeric_limits<float>::denorm_min(), 0));
  ASSERT_TRUE(expect(std::numeric_limits<float>::max(), format.infinity()));
  ASSERT_TRUE(expect(infinity, format.infinity()));
  for (const std::uint32_t bits : {0x7F800001U, 0x7FC00000U, 0x7FFFFFFFU, 0xFF800001U, 0xFFA12345U, 0xFFFFFFFFU}) {
    std::memcpy(&inputs.emplace_back(), &bits, sizeof bits);
    ASSERT_GT(Half(inputs.back()).bits & 0x7FFFU, format.infinity()) << "a NaN must stay one: " << bits;
  }

  inputs.resize((inputs.size() / probe_granule + 1) * probe_granule);
  for (const Probe* probe : available_probes()) {
    std::vector<Half> narrow(inputs.size());
    (probe->*format.narrow)(inputs.data(), narrow.data(), inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      ASSERT_EQ(narrow[i].bits, Half(inputs[i]).bits) << probe->name << " narrows " << pattern_of(inputs[i]);
    }
  }
}

TEST(Conversions, Float16WidensEveryValue) { expect_widening(half); }
TEST(Conversions, Bfloat16WidensEveryValue) { expect_widening(brain); }
TEST(Conversions, Float16RoundsToNearestEven) { expect_narrowing(half); }
TEST(Conversions, Bfloat16RoundsToNearestEven) { expect_narrowing(brain); }

}  // namespace
}  // namespace nnpool::test
