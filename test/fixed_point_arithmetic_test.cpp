// Conversions, add and multiply against doubles, which hold each of their results exactly.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <nnpool/fixed_point.hpp>
#include <nnpool/testing/element_type.hpp>
#include <nnpool/testing/guarded_buffer.hpp>
#include <random>
#include <vector>

namespace nnpool::testing {
namespace {

// Checks that `call(a, b, output, count, isa)` gives `want(a[i], b[i])` on each instruction set: on the whole arrays,
// and on every short run of their last elements, which end at a guard page.
template <class Out, class In, class Call, class Want>
void check(const std::vector<In>& a, const std::vector<In>& b, Call call, Want want) {
  const std::size_t size = a.size();
  const GuardedBuffer<In> first(size, Guard::after);
  const GuardedBuffer<In> second(size, Guard::after);
  const GuardedBuffer<Out> output(size, Guard::after);
  std::copy(a.begin(), a.end(), first.begin());
  std::copy(b.begin(), b.end(), second.begin());
  std::vector<Out> expected(size);
  for (std::size_t i = 0; i < size; ++i) expected[i] = static_cast<Out>(want(a[i], b[i]));

  for (const Isa isa : all_isas) {
    if (!isa_available(isa)) continue;
    for (std::size_t tail = 0; tail <= 40; ++tail) {
      const std::size_t begin = tail == 0 ? 0 : size - tail;
      for (std::size_t i = begin; i < size; ++i) output[i] = static_cast<Out>(expected[i] == 0 ? 1 : 0);
      ASSERT_TRUE(call(&first[begin], &second[begin], &output[begin], size - begin, isa).ok());
      for (std::size_t i = begin; i < size; ++i) {
        if (output[i] == expected[i]) continue;
        FAIL() << isa_name(isa) << ": " << +a[i] << " and " << +b[i] << " gave " << +output[i] << ", not "
               << +expected[i];
      }
    }
  }
}

template <class T>
class FixedPointArithmetic : public ::testing::Test {
 protected:
  using Limits = std::numeric_limits<T>;

  // Every pair of 8-bit values. For 16 bits: every pair of 256 values, among them the extremes and the powers of two
  // and their neighbours, whose products hold the ties.
  FixedPointArithmetic() {
    std::vector<T> values;
    std::mt19937 random(1);
    for (int q = Limits::min(); q <= Limits::max(); ++q) all.push_back(static_cast<T>(q));
    for (int shift = 0; shift < 16; ++shift) {
      for (const int offset : {-1, 0, 1}) values.push_back(static_cast<T>((1 << shift) + offset));
      for (const int offset : {-1, 0, 1}) values.push_back(static_cast<T>(offset - (1 << shift)));
    }
    while (values.size() < 256) values.push_back(static_cast<T>(random()));
    if (sizeof(T) == 1) values = all;
    for (const T value : values) {
      left.insert(left.end(), values.size(), value);
      right.insert(right.end(), values.begin(), values.end());
    }
  }

  static double nearest(double value) { return element_type<T>().nearest(value); }

  std::vector<T> all, left, right;
};

using Formats = ::testing::Types<std::int8_t, std::int16_t>;
TYPED_TEST_SUITE(FixedPointArithmetic, Formats, );

TYPED_TEST(FixedPointArithmetic, AddSaturates) {
  check<TypeParam>(this->left, this->right, fixed::add<TypeParam>,
                   [](double a, double b) { return TestFixture::nearest(a + b); });
}

TYPED_TEST(FixedPointArithmetic, MultiplyRoundsToEvenAndSaturates) {
  for (int bits = 0; bits <= TestFixture::Limits::digits; ++bits) {
    SCOPED_TRACE(bits);
    check<TypeParam>(
        this->left, this->right,
        [&](auto a, auto b, auto out, std::size_t count, Isa isa) {
          return fixed::multiply(a, b, out, count, bits, isa);
        },
        [&](double a, double b) { return TestFixture::nearest(a * b / (1 << bits)); });
  }
}

TYPED_TEST(FixedPointArithmetic, OutputMayBeEitherInput) {
  std::vector<TypeParam> a(37, 6);
  std::vector<TypeParam> b(37, -5);
  ASSERT_TRUE(fixed::multiply(a.data(), b.data(), a.data(), a.size(), 2).ok());
  ASSERT_TRUE(fixed::add(a.data(), b.data(), b.data(), b.size()).ok());
  EXPECT_EQ(a, std::vector<TypeParam>(37, -8));
  EXPECT_EQ(b, std::vector<TypeParam>(37, -13));
}

TYPED_TEST(FixedPointArithmetic, ToFloatIsExact) {
  for (int bits = 0; bits <= TestFixture::Limits::digits; ++bits) {
    SCOPED_TRACE(bits);
    check<float>(
        this->all, this->all,
        [&](auto q, auto, auto out, std::size_t count, Isa isa) { return fixed::to_float(q, out, count, bits, isa); },
        [&](double q, double) { return q / (1 << bits); });
  }
}

TYPED_TEST(FixedPointArithmetic, FromFloatRoundsToEvenAndSaturates) {
  using Float = std::numeric_limits<float>;
  for (const int bits : {0, 3, TestFixture::Limits::digits}) {
    SCOPED_TRACE(bits);
    std::vector<float> reals;
    for (int k = TestFixture::Limits::min() - 2; k <= TestFixture::Limits::max() + 2; ++k) {
      const float tie = std::ldexp(static_cast<float>(k) + 0.5F, -bits);
      reals.insert(reals.end(), {std::nextafter(tie, -Float::max()), tie, std::nextafter(tie, Float::max())});
    }
    for (const float x : {0.0F, Float::denorm_min(), 3e9F, Float::max(), Float::infinity(), Float::quiet_NaN()}) {
      reals.insert(reals.end(), {x, -x});
    }
    check<TypeParam>(
        reals, reals,
        [&](auto x, auto, auto out, std::size_t count, Isa isa) { return fixed::from_float(x, out, count, bits, isa); },
        [&](double x, double) { return std::isnan(x) ? 0 : TestFixture::nearest(x * (1 << bits)); });
  }
}

TYPED_TEST(FixedPointArithmetic, QuantizationIsOneStep) {
  for (int bits = 0; bits <= TestFixture::Limits::digits; ++bits) {
    const auto format = fixed::quantization<TypeParam>(bits);
    ASSERT_TRUE(format.status().ok());
    EXPECT_EQ(format->scale, std::ldexp(1.0F, -bits));
    EXPECT_EQ(format->zero_point, 0);
  }
}

}  // namespace
}  // namespace nnpool::testing
