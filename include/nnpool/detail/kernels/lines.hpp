// The first pass of the separable kernels in rows.hpp. With fewer channels than lanes, an input row is one run of
// elements, and the rows of each window are reduced into one line of a tile, with the padding filled in. Lines are
// made in batches, so that the second pass does not wait for this one's stores.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

inline constexpr Offset line_tile_bytes = 16384;
inline constexpr Offset most_lines = 32;
inline constexpr Offset most_line_rows = 64;
/// The most outputs, in elements, whose windows a Batch lists.
inline constexpr Offset most_listed = 512;

struct Line {
  /// Offsets of its first cell and its first output.
  Offset input, output;
  Footprint outer;
};

/// Lines that cover the same columns.
struct Batch {
  /// In elements: the outputs of a line, the padding before its cells, the cells, and the distance between lines.
  Offset outputs, lead, cells, pitch;
  /// The output elements whose windows are whole along x.
  Span interior;
  /// For each output element, if `listed`: its window's first cell in the line, its cells and its counted taps.
  Array<std::int32_t, most_listed + simd::vector_bytes> starts, widths, counted;
  /// A store may run on from one line's outputs into the next's, up to this offset; 0 if it may not.
  Offset output_end;
  /// The lines whose padding is filled in already.
  Offset padded;
  Offset count;
  Array<Line, most_lines> lines;
};

struct LineKernel {
  bool (*reduce)(const Problem&, const Job&, const Batch&, void* tile);
  Offset lanes, lane_bytes;
  /// Whether the second pass needs every window listed, or only those at a border.
  bool lists_all, lists_borders;
};

NNPOOL_INLINE std::int64_t extent_of(const Axis& axis) { return (axis.kernel - std::int64_t{1}) * axis.dilation + 1; }

NNPOOL_INLINE bool suits_lines(const Problem& p, Offset lanes, Offset lane_bytes) {
  return p.channels < lanes && p.x.input_step == p.channels && p.x.output_step == p.channels &&
         p.z.kernel * p.y.kernel <= most_line_rows && extent_of(p.x) * p.channels * lane_bytes <= line_tile_bytes / 4 &&
         p.x.stride <= extent_of(p.x) + lanes;
}

/// Fits as many of `columns` as it can into a line. Returns how many, and sets `source` to the offset of the line's
/// first cell in an input row.
NNPOOL_OUTLINE inline Offset choose_columns(const Problem& p, const Span& columns, const LineKernel& kernel,
                                            Batch& batch, Offset& source) {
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

/// Calls the kernel for each batch of the box. Returns whether any call did.
NNPOOL_OUTLINE inline bool for_each_batch(const Problem& p, const Job& job, const LineKernel& kernel) {
  const Box& box = job.box;
  alignas(64) Array<unsigned char, line_tile_bytes> tile;
  Batch batch;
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
        batch.lines[batch.count] = {plane * p.input_plane_step + cells.offset(p) + source,
                                    output_offset(p, plane, z, y, x), cells.footprint()};
        if (++batch.count == capacity) flush();
      });
    }
    if (batch.count > 0) flush();
  }
  return nan;
}

template <class R>
struct LineMaker {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;

  template <int Width>
  NNPOOL_INLINE static void reduce_vectors(NanWatch<R>& watch, const T* input, const Offset* rows, Offset count,
                                           Lane* to) {
    Array<Acc, Width> acc;

    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = R::load(input + i * lanes);
    watch_all<Width>(watch, acc);
    NNPOOL_KEEP_ROLLED
    for (Offset row = 1; row < count; ++row) {
      const T* const from = input + rows[row];
      Array<Acc, Width> v;

      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) {
        v[i] = R::load(from + i * lanes);
        acc[i] = R::combine(acc[i], v[i]);
      }
      watch_all<Width>(watch, v);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) simd::store(to + i * lanes, acc[i]);
  }

  /// A row shorter than a vector reads on, as far as the `readable` elements allow.
  NNPOOL_INLINE static Acc reduce_short(NanWatch<R>& watch, const T* input, Offset readable, const Offset* rows,
                                        Offset count, Offset cells) {
    Acc acc = R::identity();
    for (Offset row = 0; row < count; ++row) {
      const Acc loaded = NNPOOL_RARELY(rows[row] + lanes > readable) ? load_partial(input + rows[row], cells)
                                                                     : R::load(input + rows[row]);
      watch.see(loaded);
      acc = R::combine(acc, loaded);
    }
    return R::keep(acc, R::mask(0, cells));
  }

  NNPOOL_OUTLINE static Acc load_partial(const T* from, Offset count) {
    Array<T, lanes> staged = {};
    copy_elements(staged, from, count);
    return R::load(staged);
  }

  /// Returns whether a NaN may have been lost.
  NNPOOL_OUTLINE static bool make(const Problem& p, const Job& job, const Batch& batch, Lane* tile) {
    const Offset cells = batch.cells;
    for (Offset i = batch.padded; i < batch.count; ++i) {
      Lane* const line = tile + i * batch.pitch;
      for (Offset at = 0; at < batch.lead; at += lanes) simd::store(line + at, simd::in_register(R::identity()));
      for (Offset at = (batch.lead + cells) & -lanes; at < batch.pitch; at += lanes)
        simd::store(line + at, simd::in_register(R::identity()));
    }
    NanWatch<R> watch;
    Array<Offset, most_line_rows> rows;
    Cells listed = {};
    Lane* to = tile + batch.lead;
    for (const Line* line = batch.lines; line < batch.lines + batch.count; ++line, to += batch.pitch) {
      if (line->outer.cells[0] != listed.z.cells || line->outer.cells[1] != listed.y.cells) {
        listed.z.cells = line->outer.cells[0];
        listed.y.cells = line->outer.cells[1];
        Offset* next = rows;
        listed.for_each_row(p, [&](Offset row) NNPOOL_ALWAYS_INLINE { *next++ = row; });
      }
      const T* const input = static_cast<const T*>(job.input) + line->input;
      const Offset count = listed.rows();
      if (cells < lanes) {
        const Offset readable = p.dense_input ? p.planes * p.input_plane_step - line->input : 0;
        simd::store(to, reduce_short(watch, input, readable, rows, count, cells));
        continue;
      }
      Offset at = 0;
      for (; at + 4 * lanes <= cells; at += 4 * lanes) reduce_vectors<4>(watch, input + at, rows, count, to + at);
      for (; at < cells; at += lanes) {
        const Offset first = smaller(at, cells - lanes);
        reduce_vectors<1>(watch, input + first, rows, count, to + first);
      }
    }
    return watch.fired();
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
