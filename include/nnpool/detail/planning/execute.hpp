// Turns a range of work items into as few calls of the kernel as it can.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/work_items.hpp"

namespace nnpool::detail {

struct Buffers {
  const void* input;
  void* output;
  /// Null unless indices are wanted.
  std::int64_t* indices;
};

inline namespace NNPOOL_FLAGS {

/// Reduces the box, and repairs its outputs if the kernel asks.
inline void run_job(const KernelTable& table, const Kernel& kernel, const Problem& problem, const Job& job) noexcept {
  if (!kernel.run(problem, job)) return;
  const KernelTable* repairer = &table;
  while (repairer->repair == nullptr) repairer = &repairer->narrower();
  repairer->repair(problem, job);
}

inline void run_job(const Schedule& schedule, const Job& job) noexcept {
  const bool indices = job.indices != nullptr;
  run_job(indices ? *schedule.index_table : *schedule.table, indices ? *schedule.index_kernel : *schedule.kernel,
          schedule.layer.problem, job);
}

constexpr Box whole_box(const Problem& p) noexcept {
  return {{0, p.planes}, {0, p.z.output}, {0, p.y.output}, {0, p.x.output}, {0, p.channels}};
}

/// `spans` holds the coordinates of a block on each axis of the grid.
inline void run_block(const Schedule& schedule, const Buffers& buffers, const Span (&spans)[grid_rank]) noexcept {
  const PreparedLayer& layer = schedule.layer;
  const Problem& p = layer.problem;
  for (Offset batch = spans[0].begin; batch < spans[0].end; ++batch) {
    Job job = {static_cast<const char*>(buffers.input) + batch * layer.input_batch_step * layer.element_bytes,
               static_cast<char*>(buffers.output) + batch * layer.output_batch_step * layer.element_bytes,
               {spans[1], spans[2], spans[3], spans[4], spans[5]},
               buffers.indices,
               batch * p.planes};
    if (job.indices != nullptr) job.indices += job.first_plane * p.z.output * p.y.output * p.x.output * p.channels;
    run_job(schedule, job);
  }
}

/// Runs the largest block of the grid that starts at item `begin` and stays below `end`. Returns its item count.
///
/// From the inside out, the block takes whole axes while it can, then as many pieces of one axis as fit, and then a
/// single piece of each axis outside that. Any range is thus at most two blocks for each axis.
inline std::int64_t run_leading_block(const Schedule& schedule, const Buffers& buffers, std::int64_t begin,
                                      std::int64_t end) noexcept {
  Span spans[grid_rank] = {};
  std::int64_t items = 1;
  std::int64_t outer = begin;
  bool inner_is_whole = true;
  for (std::size_t i = grid_rank; i-- > 0;) {
    const GridAxis& axis = schedule.grid[i];
    const auto first = static_cast<Offset>(outer % axis.pieces);
    outer /= axis.pieces;
    const auto count =
        static_cast<Offset>(inner_is_whole ? smaller<std::int64_t>(axis.pieces - first, (end - begin) / items) : 1);
    spans[i] = {first * axis.granule, first + count == axis.pieces ? axis.size : (first + count) * axis.granule};
    items *= count;
    inner_is_whole = inner_is_whole && count == axis.pieces;
  }
  run_block(schedule, buffers, spans);
  return items;
}

/// This is out of line, so that a whole run does not pay for its frame.
NNPOOL_OUTLINE inline void run_blocks(const Schedule& schedule, const Buffers& buffers, std::int64_t begin,
                                      std::int64_t end) noexcept {
  while (begin < end) begin += run_leading_block(schedule, buffers, begin, end);
}

/// Runs those of the items from `begin` up to `end` that exist.
inline void run_items(const Schedule& schedule, const Buffers& buffers, std::int64_t begin, std::int64_t end) noexcept {
  begin = larger<std::int64_t>(begin, 0);
  end = smaller(end, schedule.items);
  if (begin >= end) return;
  if (end - begin == schedule.items && schedule.layer.batches == 1) {
    run_job(schedule, {buffers.input, buffers.output, whole_box(schedule.layer.problem), buffers.indices, 0});
  } else {
    run_blocks(schedule, buffers, begin, end);
  }
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
