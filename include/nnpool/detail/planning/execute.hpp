// Turns a range of work items into as few calls of the kernel as it can.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/masked_call.hpp"
#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/work_items.hpp"

namespace nnpool::detail {

struct Buffers {
  const void* input;
  void* output;
  /// Null unless indices are wanted.
  void* indices;
  Offset index_bytes = sizeof(std::int64_t);
  /// Both are null unless the run is masked.
  const std::uint8_t* mask = nullptr;
  const MaskedTable* masked = nullptr;
};

inline namespace NNPOOL_FLAGS {

/// Reduces the box, and repairs its outputs if the kernel asks.
inline void run_job(const KernelTable& table, const Kernel& kernel, const Problem& problem, const Job& job) noexcept {
  if (!kernel.run(problem, job)) return;
  const KernelTable* repairer = &table;
  while (repairer->repair == nullptr) repairer = &repairer->narrower();
  repairer->repair(problem, job);
}

inline void run_kernel(const Schedule& schedule, const Job& job) noexcept {
  const Problem& p = schedule.layer.problem;
  const KernelTable* table = schedule.table;
  const Kernel* kernel = schedule.kernel;
  if (job.indices != nullptr && schedule.index_table != nullptr) {
    table = schedule.index_table;
    kernel = &select_widest_kernel(p, table);
  }
  run_job(*table, *kernel, p, job);
}

/// The job's output is that of plane 0 as the caller sees it.
inline void run_widened(const Schedule& schedule, const Job& job) noexcept {
  // The kernel will count the run's offset in narrow elements, and this makes up the difference.
  const Offset offset = run_of(job.box, schedule.output, schedule.widening).begin;
  Job narrow = job;
  narrow.output = advanced(job.output, offset, Offset{sizeof(float)} - schedule.layer.element_bytes);
  run_kernel(schedule, narrow);
  widen_box(schedule.layer.problem.arithmetic, job.box, schedule.output, schedule.widening,
            static_cast<float*>(job.output));
}

/// Moves the pointers of the whole tensors to where the cropped problem starts.
inline Job cropped_job(const Schedule& schedule, Job job) noexcept {
  const Problem& p = schedule.layer.problem;
  const auto offset = [&](Offset Crop::*before, Offset z_step, Offset y_step, Offset x_step) {
    const Crop* const crops = schedule.empty.crops;
    return crops[0].*before * z_step + crops[1].*before * y_step + crops[2].*before * x_step;
  };
  const Offset* const steps = schedule.output.steps;
  job.input = advanced(job.input, offset(&Crop::cells_before, p.z.input_step, p.y.input_step, p.x.input_step),
                       schedule.layer.element_bytes);
  job.output =
      advanced(job.output, offset(&Crop::outputs_before, steps[1], steps[2], steps[3]), schedule.output.element_bytes);
  if (job.indices == nullptr) return job;
  const IndexLayout& indices = schedule.indices;
  job.indices = index_at(job, offset(&Crop::outputs_before, indices.z_step, indices.y_step, p.channels));
  return job;
}

/// Runs a job of a layer that has empty windows, or outputs to widen, or both.
NNPOOL_OUTLINE inline void run_in_steps(const Schedule& schedule, const Job& job) noexcept {
  const EmptyWindows& empty = schedule.empty;
  if (!empty.everywhere)
    (schedule.widening.table != nullptr ? run_widened : run_kernel)(schedule, cropped_job(schedule, job));
  if (!schedule.layer.has_empty_windows) return;
  const Problem& p = schedule.layer.problem;
  fill_empty_windows(
      p, empty, job.box,
      {static_cast<char*>(job.output), schedule.output.steps, empty.bytes, schedule.output.element_bytes});
  if (job.indices == nullptr) return;
  // Any four of its bytes are -1 too.
  const std::int64_t no_cell = -1;
  const Offset steps[] = {schedule.indices.plane_step, schedule.indices.z_step, schedule.indices.y_step, p.channels};
  fill_empty_windows(p, empty, job.box, {static_cast<char*>(job.indices), steps, &no_cell, job.index_bytes});
}

inline void run_unmasked(const Schedule& schedule, const Job& job) noexcept {
  if (NNPOOL_RARELY(schedule.layer.has_empty_windows || schedule.widening.table != nullptr)) {
    run_in_steps(schedule, job);
  } else {
    run_kernel(schedule, job);
  }
}

/// Batch items that keep every cell go to the plan's own kernel, if its work may be divided between items.
NNPOOL_OUTLINE inline void run_masked(const Schedule& schedule, const Buffers& buffers, const Job& job) noexcept {
  const Problem& p = schedule.layer.problem;
  const Offset item_planes = schedule.masked_planes;
  const bool divides = item_planes >= p.planes || item_planes % schedule.grid[1].granule == 0;
  const auto is_full = [&](Offset item) {
    return divides && !builtin::has_zero_byte(buffers.mask + item * p.taps, static_cast<std::size_t>(p.taps));
  };
  const MaskedCall call = {buffers.mask, item_planes, schedule.output.element_bytes, schedule.output.steps[0],
                           schedule.empty.value};
  Job alike = job;
  Span& planes = alike.box.planes;
  for (Offset item = (job.first_plane + planes.begin) / item_planes; planes.begin < job.box.planes.end;
       planes.begin = planes.end) {
    const bool full = is_full(item);
    do {
      planes.end = smaller(++item * item_planes - job.first_plane, job.box.planes.end);
    } while (planes.end < job.box.planes.end && is_full(item) == full);
    full ? run_unmasked(schedule, alike) : buffers.masked->run(p, alike, call);
  }
}

inline void run_job(const Schedule& schedule, const Buffers& buffers, const Job& job) noexcept {
  NNPOOL_RARELY(buffers.masked != nullptr) ? run_masked(schedule, buffers, job) : run_unmasked(schedule, job);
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
               static_cast<char*>(buffers.output) + batch * layer.output_batch_step * schedule.output.element_bytes,
               {spans[1], spans[2], spans[3], spans[4], spans[5]},
               buffers.indices,
               batch * p.planes,
               &schedule.indices,
               buffers.index_bytes,
               &schedule.notes};
    if (job.indices != nullptr) job.indices = index_at(job, job.first_plane * schedule.indices.plane_step);
    run_job(schedule, buffers, job);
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
    run_job(schedule, buffers,
            {buffers.input, buffers.output, whole_box(schedule.layer.problem), buffers.indices, 0, &schedule.indices,
             buffers.index_bytes, &schedule.notes});
  } else {
    run_blocks(schedule, buffers, begin, end);
  }
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
