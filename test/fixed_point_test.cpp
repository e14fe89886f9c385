// exp, log, reciprocal and inv_sqrt: every input of every format, every tail, and the refusals.
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <nnpool/fixed_point.hpp>
#include <nnpool/testing/fixed_point_tester.hpp>
#include <numeric>

namespace nnpool::testing {
namespace {

class FixedPoint : public ::testing::TestWithParam<FixedPointFunction> {
 protected:
  template <class T>
  void test_every_input() const {
    for (int bits = 0; bits <= std::numeric_limits<T>::digits; ++bits) {
      FixedPointTester<T>().function(GetParam()).fractional_bits(bits).test();
    }
  }

  template <class T>
  void test_every_tail(int bits) const {
    for (std::uint32_t count = 0; count <= 70; ++count) {
      FixedPointTester<T>().function(GetParam()).fractional_bits(bits).count(count).seed(count).test();
    }
  }
};

TEST_P(FixedPoint, EveryInputOfEightBits) { test_every_input<std::int8_t>(); }

TEST_P(FixedPoint, EveryInputOfSixteenBits) { test_every_input<std::int16_t>(); }

TEST_P(FixedPoint, EveryTail) {
  test_every_tail<std::int8_t>(5);
  test_every_tail<std::int16_t>(13);
}

INSTANTIATE_TEST_SUITE_P(All, FixedPoint,
                         ::testing::Values(FixedPointFunction::exp, FixedPointFunction::log,
                                           FixedPointFunction::reciprocal, FixedPointFunction::inv_sqrt),
                         [](const auto& test) { return function_name(test.param); });

// Floating point could not compute these results without raising the inexact flag.
TEST(FixedPointScalar, UsesIntegersAlone) {
  using T = std::int16_t;
  std::array<T, 1000> input{};
  std::array<T, 1000> output{};
  std::iota(input.begin(), input.end(), T{-100});
  ASSERT_TRUE(isa_available(Isa::scalar));  // detects the CPU before the flags are cleared
  for (const auto function : {fixed::exp<T>, fixed::log<T>, fixed::reciprocal<T>, fixed::inv_sqrt<T>}) {
    std::feclearexcept(FE_ALL_EXCEPT);
    const Status status = function(input.data(), output.data(), input.size(), 8, Isa::scalar);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT_TRUE(status.ok());
  }
}

// A program has one byte table for each function, and the others once for each of at most three instruction sets.
TEST(FixedPointTables, StayUnderSixteenKibibytes) {
  using namespace detail::q_format;
  EXPECT_LT(4 * sizeof(ByteTable) + 3 * (sizeof exp_table + sizeof log_table) + sizeof root_table, 16384U);
}

TEST(FixedPointReference, GivesKnownValues) {
  const auto q8 = [](FixedPointFunction function, int q, int bits) {
    return fixed_point_reference(function, q, bits, -128, 127);
  };
  EXPECT_EQ(q8(FixedPointFunction::exp, 16, 4), 43);        // 16e = 43.49
  EXPECT_EQ(q8(FixedPointFunction::exp, 34, 4), 127);       // 133.97
  EXPECT_EQ(q8(FixedPointFunction::log, 1, 4), -44);        // -44.36
  EXPECT_EQ(q8(FixedPointFunction::reciprocal, 6, 4), 43);  // 42.67
  EXPECT_EQ(q8(FixedPointFunction::reciprocal, -2, 4), -128);
  EXPECT_EQ(q8(FixedPointFunction::inv_sqrt, 32, 4), 11);  // 11.31
  EXPECT_EQ(q8(FixedPointFunction::reciprocal, 8, 1), 0);  // exactly a half
  EXPECT_EQ(q8(FixedPointFunction::reciprocal, 7, 1), 1);
  EXPECT_EQ(q8(FixedPointFunction::inv_sqrt, 32, 1), 0);  // exactly a half
  EXPECT_EQ(q8(FixedPointFunction::inv_sqrt, 31, 1), 1);
  EXPECT_EQ(q8(FixedPointFunction::log, 0, 4), -128);
  EXPECT_EQ(q8(FixedPointFunction::reciprocal, 0, 4), 127);
  EXPECT_EQ(q8(FixedPointFunction::inv_sqrt, -1, 4), 127);
}

TEST(FixedPointTester, NamesTheOneWrongInput) {
  const auto wrong_at_seven = [](const std::int8_t* input, std::int8_t* output, std::size_t count, int bits) {
    const bool is_seven = input[2] == 7;
    ASSERT_TRUE(fixed::exp(input, output, count, bits).ok());
    if (is_seven) ++output[2];
  };
  ::testing::TestPartResultArray failures;
  {
    const ::testing::ScopedFakeTestPartResultReporter intercept(&failures);
    FixedPointTester<std::int8_t>().fractional_bits(4).input_range(5, 9).test(wrong_at_seven);
  }
  ASSERT_EQ(failures.size(), 1);
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "element 2: input 7 gave 26, not 25",
                      failures.GetTestPartResult(0).message());
}

void expect_refusal(const Status& status, StatusCode code, const char* field) {
  EXPECT_EQ(status.code(), code) << status.message();
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, field, status.message());
}

template <class T>
void test_refusals() {
  constexpr std::array<T, 4> kUntouched = {1, 2, 3, 4};
  constexpr StatusCode kInvalid = StatusCode::invalid_argument;
  const Isa absent = isa_available(Isa::neon) ? Isa::avx2 : Isa::neon;
  std::array<T, 4> values = kUntouched;
  T* const data = values.data();
  std::array<float, 4> reals{};

  for (const auto function : {fixed::exp<T>, fixed::log<T>, fixed::reciprocal<T>, fixed::inv_sqrt<T>}) {
    EXPECT_TRUE(function(nullptr, nullptr, 0, 0, best_isa()).ok());
    expect_refusal(function(nullptr, data, 4, 0, best_isa()), kInvalid, "null");
    expect_refusal(function(data, nullptr, 4, 0, best_isa()), kInvalid, "null");
    expect_refusal(function(data, data + 1, 3, 0, best_isa()), kInvalid, "overlap");
    expect_refusal(function(data + 1, data, 3, 0, best_isa()), kInvalid, "overlap");
    expect_refusal(function(data, data, SIZE_MAX, 0, best_isa()), StatusCode::too_large, "count");
    expect_refusal(function(data, data, 4, 0, absent), StatusCode::unsupported, "isa");
    expect_refusal(function(data, data, 4, 0, static_cast<Isa>(99)), StatusCode::unsupported, "isa");
    expect_refusal(function(data, data, 0, -1, best_isa()), kInvalid, "fractional_bits");
    expect_refusal(function(data, data, 4, 8 * sizeof(T), best_isa()), kInvalid, "fractional_bits");
  }
  for (const int bits : {-1, int{8 * sizeof(T)}, std::numeric_limits<int>::max()}) {
    expect_refusal(fixed::from_float(reals.data(), data, 4, bits), kInvalid, "fractional_bits");
    expect_refusal(fixed::to_float(data, reals.data(), 4, bits), kInvalid, "fractional_bits");
    expect_refusal(fixed::multiply(data, data, data, 4, bits), kInvalid, "fractional_bits");
    expect_refusal(fixed::quantization<T>(bits).status(), kInvalid, "fractional_bits");
  }
  expect_refusal(fixed::add(data, data + 1, data, 3), kInvalid, "overlap");
  expect_refusal(fixed::multiply<T>(data, nullptr, data, 4, 0), kInvalid, "null");
  expect_refusal(fixed::from_float(reals.data(), reinterpret_cast<T*>(reals.data()), 4, 0), kInvalid, "overlap");
  EXPECT_EQ(values, kUntouched);
  EXPECT_EQ(reals, (std::array<float, 4>{}));
}

TEST(FixedPointRefusals, NameTheCauseAndWriteNothing) {
  test_refusals<std::int8_t>();
  test_refusals<std::int16_t>();
}

TEST(FixedPointRefusals, SpareArraysThatOnlyTouch) {
  std::array<std::int16_t, 4> values = {0, 1, 0, 0};
  ASSERT_TRUE(fixed::exp(values.data(), values.data() + 2, 2, 0).ok());
  ASSERT_TRUE(fixed::exp(values.data() + 2, values.data(), 2, 0).ok());
  EXPECT_EQ(values, (std::array<std::int16_t, 4>{3, 20, 1, 3}));
}

}  // namespace
}  // namespace nnpool::testing
