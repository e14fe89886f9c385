// Strides that leave gaps in a tensor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "nnpool/dims.hpp"
#include "nnpool/testing/reference_geometry.hpp"

namespace nnpool::testing {

// Dense strides, but for one axis, whose stride is the least multiple of `unit` that leaves a gap of `unit` or more.
inline Dims strides_with_gap(const Dims& shape, std::size_t gapped, std::int64_t unit) {
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis-- > 0;) {
    const std::int64_t dense = strides[axis + 1] * shape[axis + 1];
    strides[axis] = axis == gapped ? (ceil_quotient(dense, unit) + 1) * unit : dense;
  }
  return {strides.data(), strides.size()};
}

}  // namespace nnpool::testing
