// Chooses a layer's kernel, and cuts its outputs into the work items that threads share.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/prepare.hpp"

namespace nnpool::detail {

/// Work items form a grid over batch, planes, depth, height, width and channels, numbered in row-major order.
inline constexpr std::size_t grid_rank = 6;

/// An axis of `size` outputs is cut into `pieces` of `granule` each. The last piece takes the remainder too.
struct GridAxis {
  Offset size, granule, pieces;
};

/// All that a plan needs in order to run.
struct Schedule {
  PreparedLayer layer;
  /// The table that holds `kernel`. This is null only in a default plan.
  const KernelTable* table;
  /// This is null if there is nothing to do, and there are then no items.
  const Kernel* kernel;
  /// These two serve run_with_indices. They are null unless the layer is a max and indices are built.
  const KernelTable* index_table;
  const Kernel* index_kernel;
  GridAxis grid[grid_rank];
  std::int64_t items;
};

inline namespace NNPOOL_FLAGS {

/// Returns the first kernel that accepts the problem, after `skipped` entries, and leaves `table` at the one that holds
/// it. The entries of a narrower table follow those of a wider. Some kernel accepts every problem that is not empty.
NNPOOL_INLINE const Kernel& select_kernel(const Problem& problem, const KernelTable*& table,
                                          std::size_t skipped = 0) noexcept {
  for (std::size_t place = skipped;; place -= table->count, table = &table->narrower()) {
    for (; place < table->count; ++place) {
      if (table->kernels[place].accepts(problem)) return table->kernels[place];
    }
  }
}

/// The least granule that is a multiple of both.
inline Offset common_granule(Offset a, Offset b) noexcept {
  if (a == b || b == 1) return a;
  Offset divisor = a;
  for (Offset rest = b; rest != 0;) {
    const Offset next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return a / divisor > uncut / b ? uncut : a / divisor * b;
}

/// A plan has one grid of work items, which must suit its kernel with indices and its kernel without.
inline Granules least_granules(const Schedule& schedule) noexcept {
  const Granules a = schedule.kernel->granules(schedule.layer.problem);
  if (schedule.index_kernel == nullptr) return a;
  const Granules b = schedule.index_kernel->granules(schedule.layer.problem);
  return {common_granule(a.planes, b.planes), common_granule(a.z, b.z), common_granule(a.y, b.y),
          common_granule(a.x, b.x), common_granule(a.channel_bytes, b.channel_bytes)};
}

/// Cuts the outermost axes, since a piece of those is the longest run of memory, and stops once there are enough items
/// to share evenly among a few dozen threads.
inline void divide_work(Schedule& schedule) noexcept {
  constexpr std::int64_t enough_items = 128;
  constexpr Offset cache_line = 64;
  const PreparedLayer& layer = schedule.layer;
  const Problem& p = layer.problem;
  const Granules least = least_granules(schedule);
  // A piece of a row is about a cache line or more, so that two threads seldom write to one.
  const Offset columns = least.x * larger<Offset>(cache_line / (p.channels * layer.element_bytes) / least.x, 1);
  const Offset sizes[grid_rank] = {layer.batches, p.planes, p.z.output, p.y.output, p.x.output, p.channels};
  const Offset granules[grid_rank] = {1,       least.planes, least.z,
                                      least.y, columns,      least.channel_bytes / layer.element_bytes};
  schedule.items = 1;
  for (std::size_t i = 0; i < grid_rank; ++i) {
    const bool cut = schedule.items < enough_items && sizes[i] > granules[i];
    schedule.grid[i] = {sizes[i], granules[i], cut ? sizes[i] / granules[i] : 1};
    schedule.items *= schedule.grid[i].pieces;
  }
}

/// Completes a schedule whose layer is prepared, and whose other fields are zero. No kernel is asked about an empty
/// layer, so each may divide by the channels or the planes.
inline void schedule_work(Schedule& schedule, const KernelTable& table, const KernelTable* index_table) noexcept {
  schedule.table = &table;
  schedule.index_table = index_table;
  if (is_empty(schedule.layer)) return;
  schedule.kernel = &select_kernel(schedule.layer.problem, schedule.table);
  if (index_table != nullptr) schedule.index_kernel = &select_kernel(schedule.layer.problem, schedule.index_table);
  divide_work(schedule);
}

/// A part is worth a task of its own for each 256 KiB that is read or written, which takes a few microseconds.
inline std::int64_t useful_parts(const Schedule& schedule) noexcept {
  constexpr std::int64_t bytes_per_part = 256 << 10;
  const PreparedLayer& layer = schedule.layer;
  const Problem& p = layer.problem;
  const auto parts = [&](Offset cells) {
    return std::int64_t{layer.batches} * p.planes * cells * p.channels * layer.element_bytes / bytes_per_part;
  };
  const std::int64_t all = parts(p.z.input * p.y.input * p.x.input) + parts(p.z.output * p.y.output * p.x.output);
  return larger<std::int64_t>(smaller(all, schedule.items), 1);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
