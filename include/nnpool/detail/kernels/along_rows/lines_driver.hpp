// Cuts a box into batches of lines, for the separable kernels.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

inline constexpr Offset line_tile_bytes = 15360;
inline constexpr Offset most_lines = 32;
inline constexpr Offset most_line_rows = 64;
/// The most outputs, in elements, whose windows a LineGroup lists.
inline constexpr Offset most_listed = 512;

/// One output row, or part of one.
struct Line {
  /// Offsets of its first cell and its first output.
  Offset input, output;
  Footprint outer;
};

/// Lines that cover the same columns, and fit a tile together.
struct LineGroup {
  /// In elements: the outputs of a line, the padding before its cells, the cells, and the distance between lines.
  Offset outputs, lead, cells, pitch;
  /// The output elements whose windows are whole along x.
  Span interior;
  /// For each output element, where the kernel asks: its window's first cell in the line, its cells and its counted
  /// taps.
  std::int32_t starts[most_listed + widest_vector_bytes], widths[most_listed + widest_vector_bytes],
      counted[most_listed + widest_vector_bytes];
  /// A store may run on from one line's outputs into the next's, up to this offset; 0 if it may not.
  Offset output_end;
  /// The lines of the tile whose padding is filled in already.
  Offset padded;
  Offset count;
  Line lines[most_lines];
};

struct LinesLoops {
  bool (*reduce)(const Problem&, const Job&, const LineGroup&, void* tile);
  Offset lanes, lane_bytes;
  /// Whether it needs every window listed, or those of lines that reach a border.
  bool lists_all, lists_borders;
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_lines(const Problem& p, Offset lanes, Offset lane_bytes);
NNPOOL_DRIVER bool for_each_batch(const Problem& p, const Job& job, const LinesLoops& kernel);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// Fits as many of `columns` as it can into a line. Returns how many, and sets `source` to the offset of the line's
/// first cell in an input row.
NNPOOL_OUTLINE inline Offset choose_columns(const Problem& p, const Span& columns, const LinesLoops& kernel,
                                            LineGroup& batch, Offset& source) {
  const Axis& axis = p.x;
  const Offset channels = p.channels;
  const Offset x = columns.begin;
  const auto extent = static_cast<Offset>(extent_of(axis));
  const bool listed =
      kernel.lists_all || (kernel.lists_borders && (x < axis.interior_begin || columns.end > axis.interior_end));
  const Offset room = (line_tile_bytes / kernel.lane_bytes - 2 * kernel.lanes) / channels - extent;
  Offset count = smaller(length(columns), room / (axis.adaptive ? axis.kernel : axis.stride) + 1);
  if (listed) count = smaller(count, most_listed / channels);

  const Taps last = taps_at(axis, x + count - 1);
  const std::int64_t begin = axis.adaptive ? taps_at(axis, x).first : std::int64_t{x} * axis.stride - axis.pad_begin;
  const std::int64_t end = axis.adaptive ? last.first + last.cells : begin + (count - 1) * axis.stride + extent;
  source = static_cast<Offset>(larger<std::int64_t>(begin, 0)) * channels;
  batch.outputs = count * channels;
  batch.lead = static_cast<Offset>(larger<std::int64_t>(-begin, 0)) * channels;
  batch.cells = static_cast<Offset>(smaller<std::int64_t>(end, axis.input)) * channels - source;
  batch.pitch = (static_cast<Offset>(end - begin) * channels + 2 * kernel.lanes - 1) & -kernel.lanes;
  batch.interior = {(bounded(axis.interior_begin, x, x + count) - x) * channels,
                    axis.interior_end >= x + count ? unlimited : (larger(axis.interior_end, x) - x) * channels};
  for (Offset i = 0, at = 0; listed && at < batch.outputs + kernel.lanes; ++i) {
    const Taps taps = i < count ? taps_at(axis, x + i) : last;
    NNPOOL_KEEP_ROLLED
    for (const Offset next = smaller(at + channels, batch.outputs + kernel.lanes); at < next; ++at) {
      batch.starts[at] = static_cast<std::int32_t>(taps.first - begin);
      batch.widths[at] = taps.cells;
      batch.counted[at] = taps.counted;
    }
  }
  return count;
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_lines(const Problem& p, Offset lanes, Offset lane_bytes) {
  return p.channels < lanes && has_dense_rows(p) && p.z.kernel * p.y.kernel <= most_line_rows &&
         extent_of(p.x) * p.channels * lane_bytes <= line_tile_bytes / 4 && p.x.stride <= extent_of(p.x) + lanes;
}

NNPOOL_DRIVER bool for_each_batch(const Problem& p, const Job& job, const LinesLoops& kernel) {
  const Box& box = job.box;
  alignas(64) Array<unsigned char, line_tile_bytes> tile;
  LineGroup batch;
  bool nan = false;
  const auto flush = [&]() NNPOOL_ALWAYS_INLINE {
    nan = kernel.reduce(p, job, batch, tile) || nan;
    batch.padded = larger(batch.padded, batch.count);
    batch.count = 0;
  };
  for (Offset x = box.x.begin, columns = 0; x < box.x.end; x += columns) {
    Offset source = 0;
    columns = choose_columns(p, {x, box.x.end}, kernel, batch, source);
    const Offset capacity = smaller(most_lines, line_tile_bytes / (batch.pitch * kernel.lane_bytes));
    batch.output_end =
        p.dense_output && columns == p.x.output ? output_offset(p, box.planes.end - 1, box.z.end - 1, box.y.end, 0) : 0;
    batch.count = batch.padded = 0;
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for_each_output_row(p, box, [&](const Cells& cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
        batch.lines[batch.count] = {plane * p.input_plane_step + offset_of(p, cells) + source,
                                    output_offset(p, plane, z, y, x), footprint_of(cells)};
        if (++batch.count == capacity) flush();
      });
    }
    if (batch.count > 0) flush();
  }
  return nan;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
