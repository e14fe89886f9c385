// A layer that pools one whole axis and leaves the other as it is, such as H x W to 1 x W, is a global pool of another
// tensor. Restating it so gives it the global kernels.
#pragma once

#include <cstdint>

#include "nnpool/detail/planning/prepare.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// Each row becomes one pixel, unless it is too short to fill a vector of bytes.
inline bool turn_columns_into_channels(Problem& p) noexcept {
  const std::int64_t row = std::int64_t{p.x.input} * p.channels;
  if (!is_whole(p.y) || !is_unpooled(p.x) || p.x.input_step != p.channels || p.x.output_step != p.channels ||
      row < channel_granule_bytes || row > size_limit) {
    return false;
  }
  p.channels = static_cast<Offset>(row);
  p.x = p.y;
  p.y = p.z;
  return true;
}

/// Each row becomes one plane.
inline bool turn_rows_into_planes(Problem& p) noexcept {
  const std::int64_t planes = std::int64_t{p.planes} * p.y.input;
  if (!is_whole(p.x) || !is_unpooled(p.y) || p.input_plane_step != p.y.input * p.y.input_step ||
      p.output_plane_step != p.y.output * p.y.output_step || planes > size_limit) {
    return false;
  }
  p.planes = static_cast<Offset>(planes);
  p.input_plane_step = p.z.input_step = p.y.input_step;
  p.output_plane_step = p.z.output_step = p.y.output_step;
  p.y = p.z;
  return true;
}

/// A max stays as it is, since its indices count in the tensor as given.
inline void restate_as_global(Problem& p) noexcept {
  if (p.is_max || !is_whole(p.z) || p.z.input > 1 || p.y.input == 1 || p.x.input == 1) return;
  if (turn_columns_into_channels(p) || turn_rows_into_planes(p)) derive_fields(p);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
