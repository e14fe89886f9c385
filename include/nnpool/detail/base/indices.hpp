// Where a plan's indices lie, and how they count. This is plain data, which planning fills in.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/arithmetic.hpp"

namespace nnpool::detail {

/// A kernel gives the row-major position of a cell in its Problem's plane. With z, y and x the coordinates of that
/// cell, the caller's index is
///
///   first + plane * per_plane + channel * per_channel + z * per_z + y * per_y + x * per_x
///
/// where planes are numbered over the whole tensor.
struct IndexNumbering {
  /// These split a position into coordinates. A width of 0 says that there is no need: x is the whole position.
  std::int64_t height, width;
  std::int64_t first, per_plane, per_channel, per_z, per_y, per_x;
};

struct IndexLayout {
  /// The indices between neighbouring planes, slices and rows. A row has no gaps.
  Offset plane_step, z_step, y_step;
  IndexNumbering numbering;
  /// Whether every index that the layer could give fits std::int32_t.
  bool fits_32_bits;
};

}  // namespace nnpool::detail
