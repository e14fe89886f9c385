// The contract of the masked kernels, which pool whole planes of floats and leave out the cells that a mask clears.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/problem.hpp"

namespace nnpool::detail {

/// What a masked kernel needs beyond its Problem, whose windows are global.
struct MaskedCall {
  /// One byte for each cell of each batch item of the whole tensor.
  const std::uint8_t* mask;
  /// The neighbouring planes that share a mask.
  Offset planes_per_item;
  /// These describe the real output, which may be float32, and replace the Problem's.
  Offset output_bytes, output_plane_step;
  /// The result of a batch item that has no cell, already clamped.
  float empty_value;
};

struct MaskedTable {
  /// Takes any box, and gives bits that do not depend on it.
  void (*run)(const Problem&, const Job&, const MaskedCall&) noexcept;
};

}  // namespace nnpool::detail
