// Cuts a box into pieces of channels and stretches of alike windows, for column_ring.hpp.
#pragma once

#include "nnpool/detail/kernels/common/cache_use.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// One output row, and the columns of it that have been reduced so far. All offsets are in elements.
struct RingRow {
  /// Column 0 of the first input row, in the first channel to take.
  const void* input;
  Offset channels, column_step;
  /// The offsets of the input rows of every slice, from the first.
  Offset rows[most_ring_rows];
  /// Column c has slot c % x.kernel. The list is repeated, so that the slots of any window follow on in it.
  void* slots[2 * most_ring_columns];
  /// The first column that has not been reduced.
  Offset next_column;
};

/// Neighbouring windows of a row that are alike.
struct RingWindows {
  /// The first one's cells and its output.
  Cells cells;
  void* output;
  Offset count;
};

struct RingLoops {
  bool (*reduce)(const Problem&, RingRow&, const RingWindows&);
  /// `vector_bytes` is what `lanes` partial results take.
  Offset lanes, element_bytes, vector_bytes;
  /// Whether the order of the loads can repay the ring by itself.
  bool gains_by_order;
};

inline namespace NNPOOL_DRIVERS {

/// Whether the ring beats the kernels after it.
NNPOOL_DRIVER bool column_ring_pays(const Problem& p, const RingLoops& loops);
NNPOOL_DRIVER bool run_column_ring(const Problem& p, const Job& job, const RingLoops& loops);

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
NNPOOL_DRIVER bool column_ring_pays(const Problem& p, const RingLoops& loops) {
  const Offset least_channels = least_ring_slot_bytes * loops.lanes / loops.vector_bytes;
  const Offset rows = p.z.kernel * p.y.kernel;
  if (p.channels < least_channels || rows < least_ring_rows || p.x.output == 1) return false;
  // The other kernels take pieces of a pixel, and so evict the lines that were fetched ahead.
  if (rows >= least_conflicting_rows && shares_one_set(p, loops.element_bytes)) return true;
  const bool is_max = p.arithmetic.reduction == Reduction::max;
  const auto shares_much = [&](const Axis& axis) {
    return overlaps(axis) &&
           (axis.kernel - 1) / (is_max ? most_ring_max_overlap : most_ring_sum_overlap) >= axis.stride;
  };
  if (shares_much(p.y) || shares_much(p.x)) return false;
  if (!p.x.adaptive && p.x.kernel > larger<Offset>(p.x.stride, 2)) return p.x.output >= least_ring_windows;
  // Where no column is shared, only the order of the loads gains.
  return loops.gains_by_order && p.y.kernel > least_ring_rows && p.taps > (is_max ? p.y.kernel : most_listed_taps) &&
         p.input_plane_step >= least_ordered_plane_bytes / loops.element_bytes;
}

NNPOOL_DRIVER bool run_column_ring(const Problem& p, const Job& job, const RingLoops& loops) {
  static_assert(fits_stack<column_ring_bytes>);
  alignas(widest_vector_bytes) Array<char, column_ring_bytes> ring;
  const Box& box = job.box;
  const Offset bytes = loops.element_bytes;
  const Offset vectors =
      even_share((length(box.channels) - 1) / loops.lanes + 1, column_ring_bytes / (p.x.kernel * loops.vector_bytes));
  RingRow row;
  row.column_step = p.x.input_step;
  for (Offset i = 0; i < p.x.kernel; ++i)
    row.slots[i] = row.slots[p.x.kernel + i] = ring + i * vectors * loops.vector_bytes;
  bool nan = false;
  const auto reduce_row = [&](Offset plane, const Span& channels, Cells cells, Offset z,
                              Offset y) NNPOOL_ALWAYS_INLINE {
    row.input = advanced(job.input, plane * p.input_plane_step + offset_of(p, cells) + channels.begin, bytes);
    row.channels = length(channels);
    row.next_column = 0;
    Offset* next = row.rows;
    for_each_row(p, cells, [&](Offset offset) NNPOOL_ALWAYS_INLINE { *next++ = offset; });
    for (Offset x = box.x.begin, end = 0; x < box.x.end; x = end) {
      end = end_of_alike(p.x, x, box.x.end);
      cells.x = taps_at(p.x, x);
      void* const output = advanced(job.output, output_offset(p, plane, z, y, x) + channels.begin, bytes);
      nan = loops.reduce(p, row, {cells, output, end - x}) || nan;
    }
  };
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for (Offset left = length(box.channels); left > 0; left -= vectors * loops.lanes) {
      // A last piece of less than a vector overlaps the one before it.
      const Span channels = next_piece(box.channels, larger(left, loops.lanes), vectors * loops.lanes);
      for_each_output_row(p, box, [&](const Cells& cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
        reduce_row(plane, channels, cells, z, y);
      });
    }
  }
  return nan;
}
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
