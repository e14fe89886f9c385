// Channels-last, 3x3 with stride 1 or 2, and any short depth: lanes are channels, and the window walks along x.
// At stride 1 two output rows walk together, sharing two of their four input rows, so an output costs two loads
// where a direct kernel takes nine. At stride 2 it costs six.
#pragma once

#include "nnpool/detail/kernels/walk.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R, int S>
struct Slide {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  static constexpr int rows = S == 1 ? 2 : 1;
  using Line = Bundle<R, 2 * rows>;

  struct Scales {
    Array<typename R::Scale, rows> row;
  };

  /// One column of two vectors of channels, for each output row.
  struct Column : Section<R, 2 * rows> {
    /// From the second input row to the first, third and last. A row of padding is read as its neighbour.
    Offset above, below, bottom;
    /// From the first vector to the second.
    Offset second;
    Acc above_mask, bottom_mask;

    NNPOOL_INLINE Line load(const T* first) {
      Line line;
      Array<Acc, 2 * (rows + 2)> v;
      NNPOOL_UNROLL
      for (int i = 0; i < 2; ++i) {
        const T* const from = as_base(first + i * second);
        Acc* const column = v + i * (rows + 2);
        column[0] = R::load(from + above);
        column[1] = R::load(from);
        if constexpr (S == 1) column[2] = R::load(from + below);
        column[rows + 1] = R::load(from + bottom);
        const Acc top = R::idempotent ? column[0] : R::keep(column[0], above_mask);
        const Acc last = R::idempotent ? column[rows + 1] : R::keep(column[rows + 1], bottom_mask);
        const Acc shared = S == 1 ? R::combine(column[1], column[2]) : R::combine(column[1], last);
        line.part[i] = R::combine(top, shared);
        if constexpr (S == 1) {
          line.part[2 + i] = R::combine(shared, last);
          watch_all<4>(this->watch, column);
        }
      }
      if constexpr (S == 2) watch_all<6>(this->watch, v);
      return line;
    }
  };

  /// Output rows from y on, of one slice.
  NNPOOL_OUTLINE static bool reduce(const Problem& p, const Span& channels, const Taps& depth, Offset y, const T* slice,
                                    T* output) {
    const R reducer(p.arithmetic);
    Scales scales[3];
    if constexpr (!R::idempotent) {
      const Offset columns[] = {0, smaller<Offset>(1, p.x.output - 1), p.x.output - 1};
      NNPOOL_KEEP_ROLLED
      for (int i = 0; i < 3 * rows; ++i) {
        scales[i / rows].row[i % rows] =
            reducer.scale(footprint_of(Cells{depth, taps_at(p.y, y + i % rows), taps_at(p.x, columns[i / rows])}));
      }
    }
    const Offset centre = y * S + 1 - p.y.pad_begin;
    const bool has_above = centre > 0;
    const bool has_bottom = centre + rows < p.y.input;
    WithDepth<Column> column;
    column.input = slice + centre * p.y.input_step;
    column.slices = depth.cells;
    column.slice_step = p.z.tap_step;
    column.above = has_above ? -p.y.input_step : 0;
    column.below = p.y.input_step;
    column.bottom = (has_bottom ? rows : rows - 1) * p.y.input_step;
    column.above_mask = R::mask(0, has_above ? lanes : 0);
    column.bottom_mask = R::mask(0, has_bottom ? lanes : 0);

    // A walk jumps from pixel to pixel, which hardware prefetchers follow poorly. So where the plane outgrows the
    // cache, it asks for the rows of the next walks, in order, at the pace at which it uses its own.
    constexpr std::size_t pixel_bytes = 2 * lanes * sizeof(T);
    const bool prefetches = p.input_plane_step > static_cast<Offset>((1 << 20) / sizeof(T));
    std::uintptr_t next_input = address_of(column.input, column.bottom + p.y.input_step);
    std::uintptr_t next_output = address_of(output, rows * p.y.output_step);

    const Offset input_step = p.x.input_step;
    const Offset output_step = p.x.output_step;
    const Offset lower = p.y.output_step;
    const Offset last = channels.end - lanes;
    // A walk that shares cache lines with the next is kept short enough that they are still there.
    const bool shares_lines = S == 1 && p.channels > 2 * lanes &&
                              (pixel_bytes < 64 || static_cast<std::size_t>(input_step) * sizeof(T) % 64 != 0);
    for (Offset x = 0, end = 0; x < p.x.output; x = end) {
      if (x > 0) scales[first_place] = scales[middle_place];
      end = shares_lines && p.x.output - x > 48 ? x + 32 : p.x.output;
      const Walk<3, S> walk(p.x, {x, end});
      for (Offset left = length(channels); left > 0; left -= 2 * lanes) {
        const Offset first = smaller(channels.end - left, last);
        const Offset second = column.second = smaller(lanes, last - first);
        Offset to = first + x * output_step;
        walk.run(column, depth.cells == 1, first, input_step, scales,
                 [&](const Line& line, const Scales& scale) NNPOOL_ALWAYS_INLINE {
                   NNPOOL_UNROLL
                   for (int row = 0; row < rows; ++row) {
                     T* const pixel = as_base(output + to + row * lower);
                     reducer.store(pixel, line.part[2 * row], scale.row[row]);
                     reducer.store(pixel + second, line.part[2 * row + 1], scale.row[row]);
                   }
                   to += output_step;
                   if (!prefetches) return;
                   next_input = simd::prefetch<2 * S * pixel_bytes>(next_input);
                   next_output = simd::prefetch<rows * pixel_bytes>(next_output);
                 });
      }
    }
    return column.watch.fired();
  }

  static constexpr Offset row_granule = rows;
  static constexpr bool splits_rows = false;

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.z.kernel <= 5 && p.y.output >= rows && is_walkable(p.y, 3, S) &&
           is_walkable(p.x, 3, S) && has_sure_centre(p.y);
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    const Box& box = job.box;
    bool nan = false;
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for (Offset z = box.z.begin; z < box.z.end; ++z) {
        const Taps depth = taps_at(p.z, z);
        const T* const slice =
            static_cast<const T*>(job.input) + plane * p.input_plane_step + depth.first * p.z.input_step;
        // An odd last row shares its pair with the row before it.
        for (Offset left = length(box.y); left > 0; left -= rows) {
          const Offset y = box.y.end - larger<Offset>(left, rows);
          nan = reduce(p, box.channels, depth, y, slice,
                       static_cast<T*>(job.output) + output_offset(p, plane, z, y, 0)) ||
                nan;
        }
      }
    }
    return nan;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
