// A GoogleTest tester for the functions of <nnpool/fixed_point.hpp>, or for a user's own versions of them.
#pragma once

// clang-format off
#include "nnpool/detail/base/hide_macros.hpp"
// clang-format on

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <nnpool/fixed_point.hpp>
#include <nnpool/testing/fixed_point_reference.hpp>
#include <nnpool/testing/guarded_buffer.hpp>
#include <optional>
#include <random>
#include <vector>

namespace nnpool::testing {

// Compares a function with the correctly rounded result, with no tolerance. Each set of inputs runs against a guard
// page at either end, both in place and into another array.
//
//   FixedPointTester<std::int16_t>().function(FixedPointFunction::log).fractional_bits(8).count(100).test();
template <class T>
class FixedPointTester {
 public:
  using Kernel = std::function<void(const T* input, T* output, std::size_t count, int fractional_bits)>;

  FixedPointTester& function(FixedPointFunction function) { return set(function_, function); }
  FixedPointTester& fractional_bits(int bits) { return set(fractional_bits_, bits); }
  // So many inputs, drawn at random from the range. Without a count, the inputs are every value of the range.
  FixedPointTester& count(std::size_t count) { return set(count_, count); }
  // Stored values, both ends included. The default is the whole type.
  FixedPointTester& input_range(T min, T max) { return set(min_, min).set(max_, max); }
  FixedPointTester& seed(std::uint32_t seed) { return set(seed_, seed); }

  // Tests nnpool's own function on every available instruction set.
  void test() const {
    ASSERT_NO_FATAL_FAILURE(check_settings());
    const Sample sample = make_sample();
    for (const Isa isa : all_isas) {
      if (!isa_available(isa)) continue;
      check(sample, isa_name(isa), [&](const T* input, T* output, std::size_t count, int fractional_bits) {
        const Status status = kFunctions[static_cast<int>(function_)](input, output, count, fractional_bits, isa);
        EXPECT_TRUE(status.ok()) << status.message();
      });
    }
  }

  void test(const Kernel& kernel) const {
    ASSERT_NO_FATAL_FAILURE(check_settings());
    check(make_sample(), "the given kernel", kernel);
  }

 private:
  using Limits = std::numeric_limits<T>;
  using Function = Status (*)(const T*, T*, std::size_t, int, Isa);
  static constexpr Function kFunctions[] = {fixed::exp<T>, fixed::log<T>, fixed::reciprocal<T>, fixed::inv_sqrt<T>};

  struct Sample {
    std::vector<T> inputs;
    std::vector<T> expected;
  };

  template <class Field, class Value>
  FixedPointTester& set(Field& field, Value value) {
    field = value;
    return *this;
  }

  void check_settings() const {
    ASSERT_TRUE(fractional_bits_ >= 0 && fractional_bits_ <= Limits::digits) << "fractional_bits is out of range";
    ASSERT_TRUE(min_ <= max_) << "input_range is empty";
  }

  Sample make_sample() const {
    std::mt19937 random(seed_);
    const auto values = static_cast<std::size_t>(max_ - min_) + 1;
    Sample sample;
    for (std::size_t i = 0; i < count_.value_or(values); ++i) {
      const int q = min_ + static_cast<int>(count_ ? random() % values : i);
      sample.inputs.push_back(static_cast<T>(q));
      sample.expected.push_back(
          static_cast<T>(fixed_point_reference(function_, q, fractional_bits_, Limits::min(), Limits::max())));
    }
    return sample;
  }

  void check(const Sample& sample, const char* kernel_name, const Kernel& kernel) const {
    const std::size_t count = sample.inputs.size();
    for (const Guard guard : {Guard::before, Guard::after}) {
      for (const bool in_place : {false, true}) {
        SCOPED_TRACE(::testing::Message() << function_name(function_) << " of " << count << " values of "
                                          << 8 * sizeof(T) << " bits, " << fractional_bits_ << " fractional, on "
                                          << kernel_name << ", seed " << seed_ << (in_place ? ", in place" : ""));
        const GuardedBuffer<T> input(count, guard);
        const GuardedBuffer<T> separate(count, guard);
        std::copy(sample.inputs.begin(), sample.inputs.end(), input.begin());
        // An output that the kernel leaves unwritten is wrong, whatever was expected.
        for (std::size_t i = 0; i < count; ++i) separate[i] = static_cast<T>(~sample.expected[i]);

        T* const output = in_place ? input.data() : separate.data();
        kernel(input.data(), output, count, fractional_bits_);

        const auto wrong = static_cast<std::size_t>(
            std::mismatch(sample.expected.begin(), sample.expected.end(), output).second - output);
        ASSERT_TRUE(wrong == count) << "element " << wrong << ": input " << +sample.inputs[wrong] << " gave "
                                    << +output[wrong] << ", not " << +sample.expected[wrong];
        ASSERT_TRUE(in_place || std::equal(input.begin(), input.end(), sample.inputs.begin())) << "the input changed";
      }
    }
  }

  FixedPointFunction function_ = FixedPointFunction::exp;
  int fractional_bits_ = 0;
  std::optional<std::size_t> count_;
  T min_ = Limits::min();
  T max_ = Limits::max();
  std::uint32_t seed_ = 1;
};

}  // namespace nnpool::testing

#include "nnpool/detail/base/restore_macros.hpp"
