// Turns indices that count within a plane, as every kernel gives them, into those that the caller asked for.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// What a row-major position adds to an index, for a numbering that needs its coordinates. The sum wraps only for the
/// meaningless position that an empty window may have.
NNPOOL_INLINE std::uint64_t split_position(const IndexNumbering& n, std::uint64_t position) {
  const auto wide = [](std::int64_t number) { return static_cast<std::uint64_t>(number); };
  // Many CPUs divide 32-bit numbers several times faster, and most planes have one slice.
  const std::uint64_t row = position <= UINT32_MAX
                                ? static_cast<std::uint32_t>(position) / static_cast<std::uint32_t>(n.width)
                                : position / wide(n.width);
  const std::uint64_t slice = row < wide(n.height) ? 0 : row / wide(n.height);
  return slice * wide(n.per_z) + (row - slice * wide(n.height)) * wide(n.per_y) +
         (position - row * wide(n.width)) * wide(n.per_x);
}

/// Renumbers `count` neighbouring indices, of which the first gains `base` and each later one `step` more.
template <class Unsigned>
NNPOOL_INLINE void rebase_run(const IndexNumbering& n, Unsigned* indices, Offset count, std::int64_t base,
                              std::int64_t step) {
  const auto spacing = static_cast<Unsigned>(n.per_x);
  if (n.width == 0) {
    for (Offset i = 0; i < count; ++i) indices[i] = indices[i] * spacing + static_cast<Unsigned>(base + i * step);
    return;
  }
  for (Offset i = 0; i < count; ++i) {
    indices[i] = static_cast<Unsigned>(split_position(n, indices[i])) + static_cast<Unsigned>(base + i * step);
  }
}

template <class Unsigned>
void rebase_box(const Problem& p, const Job& job) noexcept {
  const Box box = job.box;
  const IndexLayout& layout = *job.index_layout;
  const IndexNumbering n = layout.numbering;
  // With one channel, a whole row is one run.
  const bool by_rows = p.channels == 1;
  const Offset columns = box.x.end - box.x.begin;
  const Offset count = by_rows ? columns : box.channels.end - box.channels.begin;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    const std::int64_t base = n.first + (job.first_plane + plane) * n.per_plane + box.channels.begin * n.per_channel;
    for (Offset z = box.z.begin; z < box.z.end; ++z) {
      for (Offset y = box.y.begin; y < box.y.end; ++y) {
        Unsigned* const row = static_cast<Unsigned*>(job.indices) + plane * layout.plane_step + z * layout.z_step +
                              y * layout.y_step + box.x.begin * p.channels + box.channels.begin;
        for (Offset x = 0; x < (by_rows ? 1 : columns); ++x) {
          rebase_run(n, row + x * p.channels, count, base, by_rows ? 0 : n.per_channel);
        }
      }
    }
  }
}

inline void rebase_indices(const Problem& p, const Job& job) noexcept {
  (job.index_bytes == sizeof(std::int32_t) ? rebase_box<std::uint32_t> : rebase_box<std::uint64_t>)(p, job);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
