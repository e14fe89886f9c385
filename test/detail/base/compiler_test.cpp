// The standard fallbacks of compiler.hpp that are more than a call of the C library.
#define NNPOOL_STANDARD_ONLY
#include "nnpool/detail/base/compiler.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

namespace nnpool::test {
namespace {

namespace builtin = detail::builtin;

TEST(StandardFallbacks, FindTheHighestAndLowestBit) {
  for (int high = 0; high < 32; ++high) {
    for (int low = 0; low <= high; ++low) {
      const std::uint32_t bits = (1U << high) | (1U << low);
      ASSERT_EQ(builtin::highest_bit(bits), high);
      ASSERT_EQ(builtin::lowest_bit(bits), low);
    }
  }
}

TEST(StandardFallbacks, SeeOverflowAsTheCompilerDoes) {
  const std::int64_t factors[] = {
      INT64_MIN, INT64_MIN + 1, INT64_MIN / 2 - 1, INT64_MIN / 2, -3037000500,       -3037000499, -2, -1, 0, 1,
      2,         3037000499,    3037000500,        INT64_MAX / 2, INT64_MAX / 2 + 1, INT64_MAX};
  for (const std::int64_t a : factors) {
    for (const std::int64_t b : factors) {
      std::int64_t wanted = 0;
      std::int64_t product = 0;
      const bool overflows = __builtin_mul_overflow(a, b, &wanted);
      ASSERT_EQ(builtin::multiply_overflows(a, b, product), overflows) << a << " * " << b;
      ASSERT_TRUE(overflows || product == wanted) << a << " * " << b;
    }
  }
}

TEST(StandardFallbacks, ClassifyFloats) {
  for (const float x : {0.0F, -1.0F, 3e38F, HUGE_VALF, -HUGE_VALF, std::nanf("")}) {
    EXPECT_EQ(builtin::is_nan(x), std::isnan(x));
    EXPECT_EQ(builtin::is_infinite(static_cast<double>(x)), std::isinf(x));
    EXPECT_EQ(builtin::either_is_nan(1, x), std::isnan(x));
  }
}

}  // namespace
}  // namespace nnpool::test
