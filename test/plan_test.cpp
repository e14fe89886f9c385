// The plain types and Plan, as an engine uses them.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <nnpool/nnpool.hpp>
#include <numeric>
#include <type_traits>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {
namespace {

template <class... Types>
constexpr bool kPlansAreTriviallyCopyable = (std::is_trivially_copyable_v<Plan<Types>> && ...);
static_assert(kPlansAreTriviallyCopyable<float, float16, bfloat16, std::int8_t, std::uint8_t, std::int16_t>);
static_assert(noexcept(make_plan<float>(std::declval<Descriptor>())));
static_assert(noexcept(Plan<float>().run(nullptr, nullptr)));
static_assert(!std::is_constructible_v<float16, int> && !std::is_constructible_v<bfloat16, int>);
static_assert(!std::is_convertible_v<float, float16> && !std::is_convertible_v<bfloat16, float>);

constexpr std::int64_t kGreatest = std::numeric_limits<std::int64_t>::max();

Descriptor pairs(std::int64_t rows) {
  return Descriptor(Op::sum, Layout::channels_first, {1, rows, 2}).window(Window({2}));
}

TEST(DimsTest, HoldsFiveValuesOfAnyIntegerType) {
  const std::array<std::uint16_t, 3> values{2, 3, 7};
  const Dims dims(values.data(), values.size());
  EXPECT_EQ(dims, Dims({2, 3, 7}));
  EXPECT_NE(dims, Dims({2, 3, 7, 1}));
  EXPECT_EQ(dims.elements(), 42);
  EXPECT_EQ(std::accumulate(dims.begin(), dims.end(), std::int64_t{0}), 12);
  EXPECT_NE(Dims({1, 2, 3, 4, 5, 6}), Dims({1, 2, 3, 4, 5}));
  EXPECT_EQ(Dims({kGreatest, 2}).elements(), kGreatest);
}

TEST(DescriptorTest, TheLastModeWins) {
  EXPECT_EQ(*output_shape(pairs(3).global().adaptive({5})), Dims({1, 3, 5}));
  EXPECT_EQ(*output_shape(pairs(3).adaptive({5}).global()), Dims({1, 3, 1}));
  EXPECT_EQ(*output_shape(pairs(3).adaptive({5}).window(Window({1}))), Dims({1, 3, 2}));
}

TEST(PlanTest, ADefaultPlanRunsNothing) {
  const Plan<float> plan;
  EXPECT_EQ(plan.work_items(), 0);
  EXPECT_EQ(plan.part(0, 1).end, 0);
  plan.run(nullptr, nullptr);
  plan.run(nullptr, nullptr, {0, 10});
}

TEST(PlanTest, UsesTheInstructionSetAskedFor) {
  EXPECT_EQ(make_plan<float>(pairs(1))->isa(), available_isas().back());
  for (const Isa isa : available_isas()) EXPECT_EQ(make_plan<float>(pairs(1), isa)->isa(), isa);
}

TEST(PlanTest, ACopyOfItsBytesOutlivesItAndItsDescriptor) {
  auto descriptor = std::make_unique<Descriptor>(pairs(2));
  auto original = std::make_unique<Plan<float>>(*make_plan<float>(*descriptor));
  Plan<float> copy;
  std::memcpy(&copy, original.get(), sizeof copy);
  *original = *make_plan<float>(descriptor->adaptive({9}));
  descriptor.reset();
  original.reset();

  const std::array<float, 4> input{1, 2, 3, 4};
  std::array<float, 2> output{};
  copy.run(input.data(), output.data());
  EXPECT_EQ(output, (std::array<float, 2>{3, 7}));
}

TEST(PlanTest, UsefulPartsGrowWithTheTensorUpToTheWorkItems) {
  const auto plan_of = [](const Dims& shape) {
    return *make_plan<float>(Descriptor(Op::average, Layout::channels_first, shape).global());
  };
  EXPECT_EQ(Plan<float>().useful_parts(), 1);
  EXPECT_EQ(plan_of({0, 64, 7, 7}).useful_parts(), 1);
  EXPECT_EQ(plan_of({1, 64, 7, 7}).useful_parts(), 1);
  EXPECT_EQ(plan_of({1, 64, 128, 128}).useful_parts(), 16);
  EXPECT_EQ(plan_of({1, 3, 2048, 2048}).useful_parts(), 3);
}

TEST(PlanTest, PartsCoverTheWorkItemsEvenly) {
  const Plan<float> plan = *make_plan<float>(pairs(1000));
  for (const std::int64_t count : {1, 2, 3, 7, 999, 1000, 5000}) {
    std::int64_t next = 0;
    for (std::int64_t index = 0; index < count; ++index) {
      const Range part = plan.part(index, count);
      ASSERT_EQ(part.begin, next);
      ASSERT_GE(part.end - part.begin, plan.work_items() / count);
      ASSERT_LE(part.end - part.begin, plan.work_items() / count + 1);
      next = part.end;
    }
    EXPECT_EQ(next, plan.work_items());
  }
  EXPECT_EQ(plan.part(kGreatest - 1, kGreatest).end, plan.work_items());
  for (const Range none : {plan.part(-1, 2), plan.part(2, 2), plan.part(0, 0)}) EXPECT_EQ(none.begin, none.end);
}

TEST(PlanTest, RangesAreClipped) {
  const Plan<float> plan = *make_plan<float>(pairs(100));
  const std::int64_t items = plan.work_items();
  for (const Range empty : {Range{1, 1}, Range{1, 0}, Range{-5, 0}, Range{items, kGreatest}, Range{kGreatest, -2}}) {
    plan.run(nullptr, nullptr, empty);
  }
  const std::vector<float> input(200, 1);
  std::vector<float> output(100);
  plan.run(input.data(), output.data(), {-kGreatest - 1, kGreatest});
  EXPECT_EQ(output, std::vector<float>(100, 2));
}

TEST(PlanTest, NamesTheKernelThatGivesIndices) {
  const auto max = make_plan<float>(Descriptor(Op::max, Layout::channels_last, {1, 8, 8, 32}).window(Window({2, 2})));
  EXPECT_STRNE(max->indices_kernel_name(), "none");
  EXPECT_STRNE(max->indices_kernel_name(), max->kernel_name());
  EXPECT_STREQ(make_plan<float>(pairs(1))->indices_kernel_name(), "none");
  EXPECT_STREQ(Plan<float>().indices_kernel_name(), "none");
}

TEST(PlanTest, AGlobalAverageOfBytesSplitsOverChannels) {
  const Descriptor layer = Descriptor(Op::average, Layout::channels_last, {1, 128, 128, 144}).global();
  for (const Isa isa : available_isas()) EXPECT_GE(make_plan<std::uint8_t>(layer, isa)->work_items(), 2);
}

// YOLO's SPP block: one buffer of four channel slices, of which the first is pooled into the other three.
TEST(PlanTest, PoolsOneSliceOfABufferIntoTheOthers) {
  constexpr std::int64_t kSide = 13;
  constexpr std::int64_t kChannels = 19;
  constexpr std::int64_t kPixel = 4 * kChannels;
  const Dims strides{kSide * kSide * kPixel, kSide * kPixel, kPixel, 1};
  // It rises along both axes, so the maximum of a window is at its far corner.
  const auto expected = [&](std::int64_t element) {
    const std::int64_t reach = element % kPixel / kChannels * 2;
    const std::int64_t y = std::min(element / kPixel / kSide + reach, kSide - 1);
    const std::int64_t x = std::min(element / kPixel % kSide + reach, kSide - 1);
    return static_cast<float>((y * kSide + x) * kChannels + element % kChannels);
  };
  for (const Isa isa : available_isas()) {
    std::vector<float> buffer(kSide * kSide * kPixel, 1e9F);
    float* const data = buffer.data();
    for (std::int64_t i = 0; i < strides[0]; ++i) {
      if (i % kPixel < kChannels) data[i] = expected(i);
    }
    for (const std::int64_t slice : {1, 2, 3}) {
      const std::int64_t reach = 2 * slice;
      Descriptor layer(Op::max, Layout::channels_last, {1, kSide, kSide, kChannels});
      layer.window(Window({2 * reach + 1, 2 * reach + 1}).padding({reach, reach}, {reach, reach}));
      make_plan<float>(layer.input_strides(strides).output_strides(strides), isa)->run(data, data + slice * kChannels);
    }
    for (std::int64_t i = 0; i < strides[0]; ++i) ASSERT_EQ(data[i], expected(i)) << isa_name(isa) << " at " << i;
  }
}

}  // namespace
}  // namespace nnpool::testing
