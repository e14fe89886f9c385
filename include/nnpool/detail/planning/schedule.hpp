// The choice of kernel, the numbering of work items, and the calls that a range of items turns into.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/refusals.hpp"

namespace nnpool::detail {

/// Work items form a grid over batch, planes, depth, height, width and channels, numbered in row-major order.
inline constexpr std::size_t grid_rank = 6;

/// An axis cut into `pieces` of `granule` outputs each. The last piece takes the remainder too.
struct GridAxis {
  Offset size, granule, pieces;
};

struct Schedule {
  Problem problem;
  /// More than 1 only where strides space the batch unlike the planes within it.
  Offset batches, input_batch_step, output_batch_step;
  Offset element_bytes;
  const KernelTable* table;
  const Kernel* kernel;
  GridAxis grid[grid_rank];
  std::int64_t items;
};

struct Buffers {
  const void* input;
  void* output;
  /// Null unless indices are wanted.
  std::int64_t* indices;
};

inline namespace NNPOOL_FLAGS {

inline const Kernel& select_kernel(const Problem& problem, const KernelTable& table) noexcept {
  const Kernel* kernel = table.kernels;
  while (!kernel->accepts(problem)) ++kernel;
  return *kernel;
}

/// Cuts the outermost axes, and stops once there are enough items to share evenly among a few dozen threads.
inline void divide_work(Schedule& schedule) noexcept {
  constexpr std::int64_t enough = 128;
  constexpr Offset cache_line = 64;
  const Problem& p = schedule.problem;
  const Offset pixel_bytes = larger<Offset>(p.channels, 1) * schedule.element_bytes;
  const Granules least = schedule.kernel->granules(p);
  const Offset columns = least.x * larger<Offset>(cache_line / pixel_bytes / least.x, 1);
  const Offset sizes[grid_rank] = {schedule.batches, p.planes, p.z.output, p.y.output, p.x.output, p.channels};
  const Offset granules[grid_rank] = {1,       least.planes, least.z,
                                      least.y, columns,      least.channel_bytes / schedule.element_bytes};
  schedule.items = 1;
  for (std::size_t i = 0; i < grid_rank; ++i) {
    const bool cut = schedule.items < enough && sizes[i] > granules[i];
    schedule.grid[i] = {sizes[i], granules[i], cut ? sizes[i] / granules[i] : smaller<Offset>(sizes[i], 1)};
    schedule.items *= schedule.grid[i].pieces;
  }
}

/// One for each 256 KiB read and written.
inline std::int64_t useful_parts(const Schedule& schedule) noexcept {
  const Problem& p = schedule.problem;
  const auto parts = [&](Offset cells) {
    return std::int64_t{schedule.batches} * p.planes * cells * p.channels * schedule.element_bytes >> 18;
  };
  const std::int64_t all = parts(p.z.input * p.y.input * p.x.input) + parts(p.z.output * p.y.output * p.x.output);
  return larger<std::int64_t>(smaller(all, schedule.items), 1);
}

inline void run_job(const KernelTable& table, const Kernel& kernel, const Problem& problem, const Job& job) noexcept {
  const KernelFunction reduce = job.indices != nullptr ? table.max_with_indices : kernel.run;
  if (reduce(problem, job)) table.mark_nans(problem, job);
  if (problem.arithmetic.clamps || problem.arithmetic.rescales_max) table.adjust(problem, job);
}

constexpr Box whole_box(const Problem& p) noexcept {
  return {{0, p.planes}, {0, p.z.output}, {0, p.y.output}, {0, p.x.output}, {0, p.channels}};
}

inline void run_block(const Schedule& schedule, const Buffers& buffers, const Span (&spans)[grid_rank]) noexcept {
  const Problem& p = schedule.problem;
  for (Offset batch = spans[0].begin; batch < spans[0].end; ++batch) {
    Job job = {static_cast<const char*>(buffers.input) + batch * schedule.input_batch_step * schedule.element_bytes,
               static_cast<char*>(buffers.output) + batch * schedule.output_batch_step * schedule.element_bytes,
               {spans[1], spans[2], spans[3], spans[4], spans[5]},
               buffers.indices,
               batch * p.planes};
    if (job.indices != nullptr) job.indices += job.first_plane * p.z.output * p.y.output * p.x.output * p.channels;
    run_job(*schedule.table, *schedule.kernel, p, job);
  }
}

/// Runs the largest block of the grid that starts at item `begin` and stays below `end`. Returns its item count.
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

/// Out of line, so that a whole run does not pay for its frame.
NNPOOL_OUTLINE inline void run_blocks(const Schedule& schedule, const Buffers& buffers, std::int64_t begin,
                                      std::int64_t end) noexcept {
  while (begin < end) begin += run_leading_block(schedule, buffers, begin, end);
}

inline void run_items(const Schedule& schedule, const Buffers& buffers, std::int64_t begin, std::int64_t end) noexcept {
  begin = larger<std::int64_t>(begin, 0);
  end = smaller(end, schedule.items);
  if (begin >= end) return;
  if (end - begin == schedule.items && schedule.batches == 1) {
    run_job(*schedule.table, *schedule.kernel, schedule.problem,
            {buffers.input, buffers.output, whole_box(schedule.problem), buffers.indices, 0});
  } else {
    run_blocks(schedule, buffers, begin, end);
  }
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
