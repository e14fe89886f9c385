// Chooses a layer's kernel, and cuts its outputs into the work items that threads share.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/empty_windows.hpp"
#include "nnpool/detail/planning/index_numbering.hpp"
#include "nnpool/detail/planning/prepare.hpp"
#include "nnpool/detail/planning/widening.hpp"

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
  /// This is null if the tensors are empty, and there are then no items, or if every window is.
  const Kernel* kernel;
  Notes notes;
  /// This serves run_with_indices, and is null unless the layer has indices and they are built. Few plans are ever
  /// asked for them, so each such run chooses its own kernel. Those kernels take any box.
  const KernelTable* index_table;
  GridAxis grid[grid_rank];
  std::int64_t items;
  OutputLayout output;
  IndexLayout indices;
  EmptyWindows empty;
  Widening widening;
  /// The planes of one batch item, if the layer can take a mask, and else 0.
  Offset masked_planes;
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

/// As select_kernel, for a table that may hold twins.
inline const Kernel& select_widest_kernel(const Problem& problem, const KernelTable*& table) noexcept {
  const KernelTable& wide = *table;
  if (!wide.holds_twins) return select_kernel(problem, table);
  table = &wide.narrower();
  const Kernel& chosen = select_kernel(problem, table);
  if (table != &wide.narrower()) return chosen;
  for (const Kernel* twin = wide.kernels; twin != wide.kernels + wide.count; ++twin) {
    if ((twin->family != chosen.family && !twin->rivals(problem, chosen.family)) || !twin->accepts(problem)) continue;
    table = &wide;
    return *twin;
  }
  return chosen;
}

/// Cuts the outermost axes, since a piece of those is the longest run of memory, and stops once there are enough items
/// to share evenly among a few dozen threads.
inline void divide_work(Schedule& schedule) noexcept {
  constexpr std::int64_t enough_items = 128;
  constexpr Offset cache_line = 64;
  const PreparedLayer& layer = schedule.layer;
  const Problem& p = layer.problem;
  schedule.notes.author = nullptr;
  const Granules least = schedule.kernel != nullptr ? schedule.kernel->granules(p, schedule.notes) : finest_granules();
  // A piece of a row is about a cache line or more, so that two threads seldom write to one.
  const Offset columns = least.x * larger<Offset>(cache_line / (p.channels * layer.element_bytes) / least.x, 1);
  const Offset sizes[grid_rank] = {layer.batches, p.planes, p.z.output, p.y.output, p.x.output, p.channels};
  const Offset granules[grid_rank] = {1,       least.planes, least.z,
                                      least.y, columns,      least.channel_bytes / layer.element_bytes};
  schedule.items = 1;
  bool may_cut = true;
  for (std::size_t i = 0; i < grid_rank; ++i) {
    const bool cut = may_cut && schedule.items < enough_items && sizes[i] > granules[i];
    // A cut inside a piece of several outputs would leave gaps in a run that is to be widened.
    const bool is_in_run = schedule.widening.table != nullptr && i > schedule.widening.first_run_axis;
    if (is_in_run && sizes[i] > 1 && granules[i] > 1) may_cut = false;
    schedule.grid[i] = {sizes[i], granules[i], cut ? sizes[i] / granules[i] : 1};
    schedule.items *= schedule.grid[i].pieces;
  }
}

/// Notes where the outputs and the indices of a prepared layer lie, and then makes its problem one that kernels take.
/// `widening` is null unless the layer is a max or a min with a float output from another type.
inline void lay_out_outputs(Schedule& schedule, const DescriptorFields& fields, const ElementType& type,
                            const WideningTable* widening = nullptr) noexcept {
  PreparedLayer& layer = schedule.layer;
  Problem& p = layer.problem;
  schedule.output = {output_of(type).bytes,
                     {p.output_plane_step, p.z.output_step, p.y.output_step, p.x.output_step, 1}};
  IndexLayout& indices = schedule.indices;
  indices.y_step = p.x.output * p.channels;
  indices.z_step = p.y.output * indices.y_step;
  indices.plane_step = p.z.output * indices.z_step;
  indices.fits_32_bits = p.has_indices && indices_fit_32_bits(fields.layout, fields.input_shape, fields.index_base);
  if (is_empty(layer)) return;

  if (layer.has_empty_windows) crop_empty_windows(p, schedule.empty);
  p.renumbers_indices = p.has_indices && (fields.index_base != IndexBase::plane || layer.has_empty_windows);
  if (p.renumbers_indices) {
    indices.numbering = number_indices(fields.layout, fields.input_shape, fields.index_base, schedule.empty.crops);
  }
  if (widening != nullptr) schedule.widening = {widening, spread_runs(p, layer.element_bytes)};
}

/// Completes a schedule whose outputs are laid out. No kernel is asked about an empty
/// layer, so each may divide by the channels or the planes.
inline void schedule_work(Schedule& schedule, const KernelTable& table, const KernelTable* index_table) noexcept {
  schedule.table = &table;
  schedule.index_table = index_table;
  if (is_empty(schedule.layer)) return;
  if (!schedule.empty.everywhere) schedule.kernel = &select_widest_kernel(schedule.layer.problem, schedule.table);
  divide_work(schedule);
}

/// Gives Schedule::masked_planes. Adaptive pooling to one output is global too.
inline Offset masked_planes(const DescriptorFields& fields) noexcept {
  const bool is_global =
      fields.mode == Mode::global || (fields.mode == Mode::adaptive && fields.adaptive_size.elements() == 1);
  if (!is_global || fields.op == Op::lp) return 0;
  return fields.layout == Layout::channels_last ? 1 : larger<Offset>(static_cast<Offset>(fields.input_shape[1]), 1);
}

/// A part is worth a task of its own for each 256 KiB that is read or written, which takes a few microseconds.
inline std::int64_t useful_parts(const Schedule& schedule) noexcept {
  constexpr std::int64_t bytes_per_part = 256 << 10;
  const PreparedLayer& layer = schedule.layer;
  const Problem& p = layer.problem;
  const auto parts = [&](Offset cells, Offset element_bytes) {
    return std::int64_t{layer.batches} * p.planes * cells * p.channels * element_bytes / bytes_per_part;
  };
  const std::int64_t all = parts(p.z.input * p.y.input * p.x.input, layer.element_bytes) +
                           parts(p.z.output * p.y.output * p.x.output, schedule.output.element_bytes);
  return larger<std::int64_t>(smaller(all, schedule.items), 1);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
