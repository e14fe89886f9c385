// Channels-last, 3x3 with stride 1, and any short depth: lanes are channels. Two output rows walk along x together,
// sharing two of their four input rows, so an output costs two loads where a direct kernel takes nine.
#pragma once

#include "nnpool/detail/kernels/walk.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct Slide {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;

  /// One column of two vectors of channels, for the upper output row and then the lower.
  struct Column : Section<R, 4> {
    /// From the second input row to the first, third and fourth. A row of padding is read as its neighbour.
    Offset above, below, bottom;
    /// From the first vector to the second.
    Offset second;
    Acc above_mask, bottom_mask;

    NNPOOL_INLINE Bundle<R, 4> load(const T* from) {
      Bundle<R, 4> line;
      NNPOOL_UNROLL
      for (int i = 0; i < 2; ++i, from += second) {
        Acc v[] = {R::load(from + above), R::load(from), R::load(from + below), R::load(from + bottom)};
        watch_all<4>(this->watch, v);
        if constexpr (!R::idempotent) {
          v[0] = R::keep(v[0], above_mask);
          v[3] = R::keep(v[3], bottom_mask);
        }
        const Acc shared = R::combine(v[1], v[2]);
        line.part[i] = R::combine(v[0], shared);
        line.part[2 + i] = R::combine(shared, v[3]);
      }
      return line;
    }
  };

  /// Output rows y and y + 1 of one slice.
  NNPOOL_OUTLINE static bool reduce(const Problem& p, const Span& channels, const Taps& depth, Offset y, const T* slice,
                                    T* output) {
    const R reducer(p.arithmetic);
    typename R::Scale scales[3][2];
    const Offset columns[] = {0, smaller<Offset>(1, p.x.output - 1), p.x.output - 1};
    if constexpr (!R::idempotent) {
      NNPOOL_KEEP_ROLLED
      for (int i = 0; i < 6; ++i) {
        scales[i / 2][i % 2] =
            reducer.scale(Cells{depth, taps_at(p.y, y + i % 2), taps_at(p.x, columns[i / 2])}.footprint());
      }
    }
    const Offset centre = y + 1 - p.y.pad_begin;
    const bool has_above = centre > 0;
    const bool has_bottom = centre + 2 < p.y.input;
    WithDepth<Column> column;
    column.input = slice + centre * p.y.input_step;
    column.slices = depth.cells;
    column.slice_step = p.z.tap_step;
    column.above = has_above ? -p.y.input_step : 0;
    column.below = p.y.input_step;
    column.bottom = has_bottom ? 2 * p.y.input_step : p.y.input_step;
    column.above_mask = R::mask(0, has_above ? lanes : 0);
    column.bottom_mask = R::mask(0, has_bottom ? lanes : 0);

    const Walk<3, 1> walk(p.x, {0, p.x.output});
    const Offset input_step = p.x.input_step;
    const Offset output_step = p.x.output_step;
    const Offset lower = p.y.output_step;
    const Offset last = channels.end - lanes;
    for (Offset left = length(channels); left > 0; left -= 2 * lanes) {
      const Offset first = smaller(channels.end - left, last);
      const Offset second = column.second = smaller(lanes, last - first);
      Offset to = first;
      walk.run(column, depth.cells == 1, first, input_step,
               [&](const Bundle<R, 4>& line, Place place) NNPOOL_ALWAYS_INLINE {
                 reducer.store(output + to, line.part[0], scales[place][0]);
                 reducer.store(output + to + second, line.part[1], scales[place][0]);
                 reducer.store(output + to + lower, line.part[2], scales[place][1]);
                 reducer.store(output + to + lower + second, line.part[3], scales[place][1]);
                 to += output_step;
               });
    }
    return column.watch.fired();
  }

  static constexpr Offset row_granule = 2;
  static constexpr bool splits_rows = false;

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.z.kernel <= 5 && p.y.output >= 2 && is_walkable(p.y, 3, 1) &&
           is_walkable(p.x, 3, 1) && has_sure_centre(p.y);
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
        for (Offset left = length(box.y); left > 0; left -= 2) {
          const Offset y = box.y.end - larger<Offset>(left, 2);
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
