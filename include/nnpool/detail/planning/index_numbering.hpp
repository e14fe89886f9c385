// Expresses each IndexBase through the formula of base/indices.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/indices.hpp"
#include "nnpool/detail/planning/empty_windows.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// `shape` is that of a valid input, and `crops` says which of its cells the kernels do not see.
inline IndexNumbering number_indices(Layout layout, const Dims& shape, IndexBase base,
                                     const Crop (&crops)[3]) noexcept {
  const bool last = layout == Layout::channels_last;
  const std::size_t rank = shape.size() - 2;
  std::int64_t sizes[] = {1, 1, 1};
  for (std::size_t i = 0; i < rank; ++i) sizes[3 - rank + i] = shape[i + (last ? 1 : 2)];
  const auto [depth, height, width] = sizes;
  const std::int64_t cells = depth * height * width;
  // In channels-first, each channel is a plane of its own.
  const std::int64_t channels = last ? shape[rank + 1] : 1;

  IndexNumbering n = {height - crops[1].cells_before, width - crops[2].cells_before, 0, 0, 0, height * width, width, 1};
  if (base != IndexBase::plane) {
    n.per_plane = channels * cells;
    n.per_channel = cells;
  }
  if (base == IndexBase::memory) {
    n.per_channel = 1;
    n.per_z *= channels;
    n.per_y *= channels;
    n.per_x = channels;
  }
  const bool is_transposed = base == IndexBase::tensor_column_major && rank > 1;
  if (is_transposed) {
    n.per_z = 1;
    n.per_y = depth;
    n.per_x = depth * height;
  }
  n.first = crops[0].cells_before * n.per_z + crops[1].cells_before * n.per_y + crops[2].cells_before * n.per_x;
  if (!is_transposed && n.height == height && n.width == width) n.width = 0;
  return n;
}

inline bool indices_fit_32_bits(Layout layout, const Dims& shape, IndexBase base) noexcept {
  const std::size_t channel_axis = layout == Layout::channels_last ? shape.size() - 1 : 1;
  std::int64_t indices = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (base != IndexBase::plane || (axis != 0 && axis != channel_axis)) indices *= shape[axis];
  }
  return indices - 1 <= INT32_MAX;
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
