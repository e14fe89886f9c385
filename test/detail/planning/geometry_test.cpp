// Output sizes and windows of padding alone, against a count of the taps themselves.
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <nnpool/nnpool.hpp>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/reference_geometry.hpp>
#include <nnpool/testing/test_data.hpp>

namespace nnpool::testing {
namespace {

Layer row(const Axis& axis) { return {Op::max, Layout::channels_first, Mode::window, 1, 1, {axis}}; }

std::int64_t outputs(std::int64_t size, const Window& window) {
  const auto shape = output_shape(Descriptor(Op::max, Layout::channels_last, {1, size, 1}).window(window));
  return shape ? (*shape)[1] : -1;
}

bool every_window_has_a_cell(const Axis& axis) {
  for (std::int64_t output = 0; output < axis.output; ++output) {
    bool found = false;
    for (std::int64_t tap = 0; tap < axis.kernel; ++tap) {
      const std::int64_t cell = output * axis.stride - axis.pad_begin + tap * axis.dilation;
      found = found || (cell >= 0 && cell < axis.size);
    }
    if (!found) return false;
  }
  return axis.output > 0;
}

TEST(Geometry, WorkedSizes) {
  EXPECT_EQ(outputs(112, Window({3}).stride({2}).padding({1}, {1})), 56);
  EXPECT_EQ(outputs(6, Window({3}).stride({2})), 2);
  EXPECT_EQ(outputs(6, Window({3}).stride({2}).ceil_mode()), 3);
  // A fourth window would start in the end padding.
  EXPECT_EQ(outputs(5, Window({2}).stride({2}).padding({1}, {1}).ceil_mode()), 3);
  // The travel is negative, where C's division would round the wrong way.
  EXPECT_EQ(outputs(2, Window({3}).stride({2})), -1);
  EXPECT_EQ(outputs(2, Window({3}).stride({2}).ceil_mode()), 1);
  EXPECT_EQ(outputs(5, Window({2}).stride({2}).padding({1}, {1}).ceil_mode().auto_pad(AutoPad::valid)), 2);
  EXPECT_EQ(outputs(7, Window({3}).stride({2}).dilation({2}).auto_pad(AutoPad::same_lower)), 4);
  EXPECT_EQ(outputs(5, Window({2}).stride({2}).output_size({3})), 3);
}

TEST(Geometry, AcceptsExactlyTheWindowsThatHoldACell) {
  Random random(1);
  int accepted = 0;
  constexpr int kDraws = 40000;
  for (int draw = 0; draw < kDraws; ++draw) {
    Axis axis{random.between(1, 9), random.between(1, 9), random.between(1, 13)};
    axis.dilation = random.between(1, 12);
    axis.pad_begin = random.between(0, axis.dilation * axis.kernel);
    axis.pad_end = random.between(0, axis.dilation * axis.kernel);
    Layer layer = row(axis);
    layer.ceil_mode = random.one_in(2);
    if (random.one_in(4)) layer.auto_pad = random.pick({AutoPad::valid, AutoPad::same_upper, AutoPad::same_lower});
    const auto shape = output_shape(layer.descriptor());
    ASSERT_EQ(shape.status().ok(), every_window_has_a_cell(resolve(layer, axis))) << describe(layer);
    ASSERT_EQ(shape.status().ok(), has_valid_geometry(layer)) << describe(layer);
    if (!shape) continue;
    ASSERT_EQ(*shape, reference_shape(layer)) << describe(layer);
    ++accepted;
  }
  EXPECT_GT(accepted, kDraws / 4);
  EXPECT_LT(accepted, kDraws * 3 / 4);
}

// Each of these has about 2^30 windows that start in the padding, so a planner that visited them would need days.
TEST(Geometry, PlanningDoesNotVisitTheWindows) {
  constexpr std::int64_t kLimit = std::numeric_limits<std::int32_t>::max();
  for (std::int64_t size = kLimit / 2 - 10000; size < kLimit / 2; ++size) {
    // The taps are one further apart than the input is long, so only the window that starts at -1 misses it.
    const Axis misses{size, 2, 1, size + 1, size + 1, size + 1};
    ASSERT_EQ(validate<std::int8_t>(row(misses).descriptor()).code(), StatusCode::invalid_argument) << size;
    // The same, less that window and those after it.
    const Axis hits{size, 2, 1, size + 1, 0, size + 1};
    const auto plan = make_plan<std::int8_t>(row(hits).descriptor());
    ASSERT_TRUE(plan) << size << ": " << plan.status().message();
    ASSERT_EQ(plan->output_shape()[2], size);
    ASSERT_TRUE(make_plan<std::int8_t>(row(hits).descriptor().adaptive({size - 7})));
  }
}

}  // namespace
}  // namespace nnpool::testing
