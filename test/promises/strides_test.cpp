// Views into larger buffers, for every family of kernels. The gaps hold poison, or are guard pages.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/testing/reference_geometry.hpp>
#include <string>
#include <utility>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/gaps.hpp"
#include "support/layer_families.hpp"

namespace nnpool::testing {
namespace {

enum class Gapped { input, output, both };

// A gap on each axis in turn gives a slice of a batch, padded planes, a crop, and a slice of the channels.
void expect_gaps_untouched(const TestedType& type, std::int64_t unit, std::size_t deepest_axis,
                           Gapped gapped = Gapped::both) {
  Conditions conditions;
  conditions.pieces = 3;
  for (const Op op : {Op::max, Op::average}) {
    for (Layer& layer : layer_families(op, 33)) {
      layer.batch = 2;
      for (std::size_t axis = 0; axis <= std::min(layer.axes.size(), deepest_axis); ++axis) {
        if (gapped != Gapped::output) layer.input_strides = strides_with_gap(layer.input_shape(), axis, unit);
        if (gapped != Gapped::input) layer.output_strides = strides_with_gap(reference_shape(layer), axis, unit);
        ++conditions.seed;
        conditions.indices = op == Op::max && conditions.seed % 3 == 0;
        conditions.input.guard = conditions.output.guard = conditions.seed % 5 < 2 ? Guard::before : Guard::after;
        ASSERT_EQ(compare(layer, type, conditions), "");
      }
    }
  }
}

NNPOOL_TYPED_SUITE(Strides, any);

TEST_P(Strides, NarrowGapsNeitherEnterNorTakeAResult) { expect_gaps_untouched(type(), 1, 3); }

// With gaps in both, a shortcut that asks only whether one tensor is dense would pass.
TEST_P(Strides, EitherTensorMayHaveGapsAlone) {
  expect_gaps_untouched(type(), 1, 3, Gapped::input);
  expect_gaps_untouched(type(), 1, 3, Gapped::output);
}

TEST_P(Strides, GapsOfGuardPagesAreNeverRead) {
  expect_gaps_untouched(type(), static_cast<std::int64_t>(page_bytes() / type().bytes), 2);
}

// NumPy and PyTorch give these to dense tensors.
TEST_P(Strides, ThoseOfDenseTensorsAreAccepted) {
  for (const auto& [shape, strides] :
       {std::pair<Dims, Dims>{{1, 10, 8}, {8, 8, 1}}, {{1, 10, 8}, {0, 8, 1}}, {{2, 8, 1}, {8, 1, 8}}}) {
    for (const Layout layout : kLayouts) {
      const Descriptor descriptor = Descriptor(Op::average, layout, shape).global().input_strides(strides);
      EXPECT_EQ(compare(layer_of(descriptor), type()), "");
    }
  }
}

Dims with_unit_axes_set(const Dims& shape, std::int64_t stride) {
  const Dims dense = strides_of(shape);
  std::vector<std::int64_t> strides(dense.begin(), dense.end());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = stride;
  }
  return {strides.data(), strides.size()};
}

TEST_P(Strides, ThatOfAnAxisOfSizeOneIsIgnored) {
  for (Layer& layer : layer_families(Op::max, 1)) {
    const std::string dense_kernel = type().plan(layer.descriptor(), best_isa()).kernel;
    for (const std::int64_t stride :
         {std::int64_t{0}, std::int64_t{7}, std::int64_t{INT64_MIN}, std::int64_t{INT64_MAX}}) {
      layer.input_strides = with_unit_axes_set(layer.input_shape(), stride);
      layer.output_strides = with_unit_axes_set(reference_shape(layer), stride);
      ASSERT_EQ(compare(layer, type()), "");
      EXPECT_EQ(type().plan(layer.descriptor(), best_isa()).kernel, dense_kernel);
    }
  }
}

#if PTRDIFF_MAX > INT32_MAX
NNPOOL_TYPED_SUITE(LargeStrides, any);

TEST_P(LargeStrides, OffsetsPassTwoToThe32) { expect_gaps_untouched(type(), std::int64_t{1} << 31, 1); }
#endif

}  // namespace
}  // namespace nnpool::testing
