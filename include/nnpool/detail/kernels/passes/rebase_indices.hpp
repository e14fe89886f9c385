// Turns indices that count within a plane, as every kernel gives them, into those of IndexBase::tensor.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

inline void rebase_indices(const Problem& p, const Job& job) noexcept {
  const Box box = job.box;
  const Offset channels = p.channels;
  const std::int64_t cells = std::int64_t{p.z.input} * p.y.input * p.x.input;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    const std::int64_t base = (job.first_plane + plane) * channels * cells;
    for_each_output_row(p, box, [&](const Cells&, Offset z, Offset y) {
      std::int64_t* const row = job.indices + ((plane * p.z.output + z) * p.y.output + y) * p.x.output * channels;
      for (Offset x = box.x.begin; x < box.x.end; ++x) {
        for (Offset c = box.channels.begin; c < box.channels.end; ++c) row[x * channels + c] += base + c * cells;
      }
    });
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
