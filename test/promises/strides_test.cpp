// Views into larger buffers, for every family of kernels. The gaps hold poison, or are guard pages.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/testing/reference_geometry.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/layer_families.hpp"

namespace nnpool::testing {
namespace {

// Dense strides, but for one axis, whose stride is the least multiple of `unit` that leaves a gap of `unit` or more.
Dims strides_with_gap(const Dims& shape, std::size_t gapped, std::int64_t unit) {
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis-- > 0;) {
    const std::int64_t dense = strides[axis + 1] * shape[axis + 1];
    strides[axis] = axis == gapped ? (ceil_quotient(dense, unit) + 1) * unit : dense;
  }
  return {strides.data(), strides.size()};
}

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

#if PTRDIFF_MAX > INT32_MAX
NNPOOL_TYPED_SUITE(LargeStrides, any);

TEST_P(LargeStrides, OffsetsPassTwoToThe32) { expect_gaps_untouched(type(), std::int64_t{1} << 31, 1); }
#endif

}  // namespace
}  // namespace nnpool::testing
