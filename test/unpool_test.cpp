#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <nnpool/nnpool.hpp>
#include <nnpool/testing/guarded_buffer.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {
namespace {

using Indices = std::vector<std::int64_t>;
using Bytes = std::vector<std::int8_t>;

TEST(MaxUnpool, StoresEachValueInItsOwnPlaneAndTheLastWins) {
  const Bytes values{1, 2, 3, 4};
  const Indices indices{2, 0, 2, 1};
  Bytes output(6);
  ASSERT_TRUE(max_unpool(Layout::channels_first, {1, 2, 2}, values.data(), indices.data(), {1, 2, 3}, output.data()));
  EXPECT_EQ(output, Bytes({2, 0, 1, 0, 4, 3}));
  ASSERT_TRUE(max_unpool(Layout::channels_last, {1, 2, 2}, values.data(), indices.data(), {1, 3, 2}, output.data(), 9));
  EXPECT_EQ(output, Bytes({9, 2, 9, 4, 3, 9}));
}

template <class T, class Index = std::int64_t>
void expect_round_trip(Layout layout, IndexBase base, const Dims& shape, const Dims& kernel) {
  const auto plan =
      make_plan<T>(Descriptor(Op::max, layout, shape).window(Window(kernel).stride(kernel)).index_base(base));
  ASSERT_TRUE(plan);
  const auto cells = static_cast<std::size_t>(shape.elements());
  const auto outputs = static_cast<std::size_t>(plan->output_shape().elements());
  const ElementType type = element_type<T>();
  const GuardedBuffer<T> input(cells, Guard::after);
  const GuardedBuffer<T> maxima(outputs, Guard::after);
  const GuardedBuffer<T> restored(cells, Guard::after);
  const GuardedBuffer<Index> indices(outputs, Guard::after);
  for (std::size_t i = 0; i < cells; ++i) type.store(&input[i], static_cast<double>(1 + i * 37 % 101));
  ASSERT_TRUE(plan->run_with_indices(input.data(), maxima.data(), indices.data()));
  ASSERT_TRUE(
      max_unpool(layout, plan->output_shape(), maxima.data(), indices.data(), shape, restored.data(), T{}, base));

  std::size_t kept = 0;
  for (std::size_t i = 0; i < cells; ++i) {
    if (type.load(&restored[i]) == 0) continue;
    ASSERT_EQ(type.load(&restored[i]), type.load(&input[i])) << type.name << " at " << i;
    ++kept;
  }
  EXPECT_EQ(kept, outputs) << type.name;
}

TEST(MaxUnpool, PutsEachMaximumBackWhereItWas) {
  for (const Layout layout : kLayouts) {
    for (const IndexBase base : kIndexBases) {
      expect_round_trip<float>(layout, base, {2, 5, 6, 7}, {2, 3});
      expect_round_trip<float, std::int32_t>(layout, base, {2, 3, 4, 5, 6}, {1, 2, 3});
      expect_round_trip<float16>(layout, base, {2, 9, 4}, {2});
      expect_round_trip<bfloat16>(layout, base, {3, 4, 4, 4}, {2, 2});
      expect_round_trip<std::int8_t>(layout, base, {2, 3, 4, 5, 6}, {2, 2, 2});
      expect_round_trip<std::uint8_t>(layout, base, {1, 7, 7, 7}, {3, 3});
      expect_round_trip<std::int16_t>(layout, base, {2, 6, 6}, {3});
    }
  }
}

TEST(MaxUnpool, AnIndexOutsideItsPlaneIsRefusedBeforeAnyWrite) {
  const auto expect_refusal = [](std::int64_t last_index, IndexBase base) {
    const Bytes values{1, 2};
    const Indices indices{0, last_index};
    Bytes output(6, 7);
    const Status status =
        max_unpool(Layout::channels_first, {1, 2, 1}, values.data(), indices.data(), {1, 2, 3}, output.data(), 0, base);
    EXPECT_EQ(status.code(), StatusCode::invalid_argument) << last_index;
    EXPECT_EQ(std::string(status.message()).rfind("indices", 0), 0U);
    EXPECT_EQ(output, Bytes(6, 7));
  };
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t index : Indices{-1, 3, Limits::min(), Limits::max()}) expect_refusal(index, IndexBase::plane);
  for (const std::int64_t index : Indices{2, 6, Limits::min()}) expect_refusal(index, IndexBase::tensor);
}

TEST(MaxUnpool, AnIndexInMemoryMustNameItsOwnChannel) {
  const Bytes values{1, 2};
  Bytes output(6);
  const auto unpool = [&](const Indices& indices) {
    return max_unpool(Layout::channels_last, {1, 1, 2}, values.data(), indices.data(), {1, 3, 2}, output.data(), 0,
                      IndexBase::memory)
        .ok();
  };
  for (const Indices& indices : {Indices{1, 1}, Indices{0, 2}, Indices{6, 1}, Indices{0, 7}})
    EXPECT_FALSE(unpool(indices));
  ASSERT_TRUE(unpool({4, 1}));
  EXPECT_EQ(output, Bytes({0, 2, 0, 0, 1, 0}));
}

TEST(MaxUnpool, ChecksItsShapesEvenForAnEmptyBatch) {
  const auto code = [](const Dims& input, const Dims& output) {
    return max_unpool<float>(Layout::channels_last, input, nullptr, nullptr, output, nullptr).code();
  };
  constexpr std::int64_t kLimit = std::numeric_limits<std::int32_t>::max();
  EXPECT_EQ(code({0, 2, 3}, {0, 4, 3}), StatusCode::ok);
  EXPECT_EQ(code({1, 2, 0}, {1, 4, 0}), StatusCode::ok);
  EXPECT_EQ(code({1, 2, 3}, {1, 4, 3}), StatusCode::invalid_argument) << "null pointers";
  for (const Dims& output : {Dims{1, 4, 3}, Dims{0, 4, 2}, Dims{0, 4, 4, 3}, Dims{0, 0, 3}, Dims{0, -4, 3}}) {
    EXPECT_EQ(code({0, 2, 3}, output), StatusCode::invalid_argument);
  }
  for (const Dims& input : {Dims{0, 3}, Dims{0, 0, 3}, Dims{0, -2, 3}}) {
    EXPECT_EQ(code(input, {0, 4, 3}), StatusCode::invalid_argument);
  }
  EXPECT_EQ(code({0, 2, 3}, {0, kLimit + 1, 3}), StatusCode::too_large);
  EXPECT_EQ(code({0, 2, 2, 3}, {0, kLimit, kLimit, 3}), StatusCode::too_large);
  EXPECT_EQ(code({0, kLimit, kLimit, 1}, {0, 2, 2, 1}), StatusCode::too_large);
}

}  // namespace
}  // namespace nnpool::testing
