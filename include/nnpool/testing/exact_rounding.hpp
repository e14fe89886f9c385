// The rounding of the `exact` convention, settled in integers on any target.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace nnpool::testing {

// A whole number below 2^160.
class WideNumber {
 public:
  explicit WideNumber(std::uint64_t value)
      : digits_{0, 0, 0, static_cast<std::uint32_t>(value >> 32), static_cast<std::uint32_t>(value)} {}

  void multiply(std::uint32_t factor) {
    std::uint64_t carry = 0;
    for (std::size_t i = digits_.size(); i-- > 0;) {
      carry += std::uint64_t{digits_[i]} * factor;
      digits_[i] = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
  }

  bool operator<(const WideNumber& other) const { return digits_ < other.digits_; }

 private:
  std::array<std::uint32_t, 5> digits_;  // most significant first
};

// The real number (input_scale / output_scale) * (total / divisor)^(1/power), for a power of 1 or 2.
struct ScaledRoot {
  float input_scale;
  float output_scale;
  std::uint64_t total;
  std::uint64_t divisor;
  int power;

  // The nearest integer, ties to even. A result above 2^20, where every type saturates, is given as 2^20.
  std::int64_t rounded() const {
    const double mean = static_cast<double>(total) / static_cast<double>(divisor);
    const double estimate = double{input_scale} / double{output_scale} * (power == 2 ? std::sqrt(mean) : mean);
    if (estimate >= 0x1p20) return 1 << 20;
    // Six roundings of 2^-53 leave the estimate within 2^-30 of the number.
    const auto below = static_cast<std::uint32_t>(estimate);
    const double past_half = estimate - below - 0.5;
    if (std::fabs(past_half) > 0x1p-20) return below + (past_half > 0 ? 1 : 0);
    return rounded_near_tie(below);
  }

 private:
  // Compares (2 input_scale)^power total with ((2 below + 1) output_scale)^power divisor. The two are nearly equal, and
  // one of them is not shifted, so both stay below 2^122.
  std::int64_t rounded_near_tie(std::uint32_t below) const {
    int input_exponent = 0;
    int output_exponent = 0;
    const auto input_significand = static_cast<std::uint32_t>(std::frexp(input_scale, &input_exponent) * 0x1p24F);
    const auto output_significand = static_cast<std::uint32_t>(std::frexp(output_scale, &output_exponent) * 0x1p24F);
    const int shift = input_exponent + 1 - output_exponent;
    WideNumber number(total);
    WideNumber tie(divisor);
    for (int i = 0; i < power; ++i) {
      number.multiply(input_significand);
      tie.multiply(output_significand);
      tie.multiply(2 * below + 1);
      for (int bit = 0; bit < std::abs(shift); ++bit) (shift > 0 ? number : tie).multiply(2);
    }
    if (number < tie) return below;
    if (tie < number) return below + 1;
    return below + below % 2;
  }
};

}  // namespace nnpool::testing
