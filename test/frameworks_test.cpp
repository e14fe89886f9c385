// The ways in which other libraries test and call pooling, carried over to nnpool.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <nnpool/testing/window_pool_tester.hpp>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {
namespace {

// Arm Compute Library's matrix: channels-last, max and average, padding counted or not, global or not.
template <class T>
void test_three_axes(WindowPoolTester<T> tester) {
  const std::vector<Window> windows = {
      Window({2, 2, 2}).stride({2, 2, 2}),
      Window({3, 3, 3}).padding({1, 1, 1}, {1, 1, 1}),
      Window({2, 3, 4}).stride({1, 2, 3}).padding({0, 1, 2}, {1, 0, 1}).ceil_mode(),
  };
  tester.layout(Layout::channels_last).iterations(1);
  for (const Dims& shape : {Dims{2, 3, 5, 7, 3}, Dims{1, 4, 5, 6, 35}}) {
    for (const Op op : {Op::max, Op::average}) {
      for (const bool counted : {false, true}) {
        tester.shape(shape).op(op).count_padding(counted).global().test();
        for (const Window& window : windows) tester.window(window).test();
      }
    }
  }
}

TEST(ThreeAxes, Floats) {
  test_three_axes(WindowPoolTester<float>());
  test_three_axes(WindowPoolTester<float16>());
  test_three_axes(WindowPoolTester<bfloat16>());
}

TEST(ThreeAxes, WithEqualAndDifferingQuantization) {
  for (const Quantization output : {Quantization{0.2F, 10}, Quantization{0.1F, 3}, Quantization{0.37F, 101}}) {
    test_three_axes(WindowPoolTester<std::int8_t>().quantization({0.2F, 10}, output));
    test_three_axes(WindowPoolTester<std::uint8_t>().quantization({0.2F, 10}, output));
    test_three_axes(WindowPoolTester<std::int16_t>().quantization({0.2F, 10}, output));
  }
}

// Arm NN asks whether a layer is supported before any buffer exists, makes its workload once, and runs it many times.
TEST(ArmNnFlow, ValidatesThenPlansOnceThenRunsManyTimes) {
  for (const char* const name : {"f16", "f32", "u8"}) {
    const TestedType& type = tested_type(name);
    for (const Layout layout : kLayouts) {
      for (const Op op : {Op::max, Op::average, Op::lp}) {
        Layer layer{op, layout, Mode::window, 2, 10, {{9, 3, 2, 1, 1}, {11, 2, 2, 0, 1}}};
        layer.lp_mean = op == Op::lp;
        layer.count_padding = true;  // PaddingMethod::IgnoreValue
        if (!type.is_float()) layer.input_quantization = layer.output_quantization = {0.05F, 128};
        ASSERT_TRUE(type.validate(layer.descriptor()));
        const Subject workload = type.plan(layer.descriptor(), best_isa());
        Conditions inference;
        for (inference.seed = 1; inference.seed <= 5; ++inference.seed) {
          ASSERT_EQ(Trial(layer, type, inference).check(workload), "");
        }
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
