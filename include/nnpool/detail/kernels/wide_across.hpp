// Channels-last, large stride-1 max: quads down the rows into a tile, then quads along it.
#pragma once

#include "nnpool/detail/kernels/quad.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct WideAcross {
  using T = typename R::Element;
  using Lane = simd::LaneOf<typename R::Acc>;
  static constexpr Offset lanes = R::lanes;
  /// Holds [column][4 rows][vectors of channels].
  static constexpr Offset tile_vectors = 20480 / simd::vector_bytes;
  static constexpr Offset most_columns = 80;

  /// Output rows y to y + 3, as far as the box has them, of one slice.
  NNPOOL_OUTLINE static bool reduce(const Problem& p, const Box& box, Offset y, const T* input, T* output) {
    alignas(64) Array<Lane, tile_vectors * lanes> tile;
    const Offset segment = p.x.input <= most_columns ? p.x.output : (most_columns - p.x.kernel + 1) & ~Offset{3};
    const Offset rows = smaller<Offset>(4, box.y.end - y);
    bool nan = false;
    for (Offset x = 0, x_end = 0; x < p.x.output; x = x_end) {
      x_end = x + smaller(segment, p.x.output - x);
      const Taps last = taps_at(p.x, x_end - 1);
      const Offset origin = taps_at(p.x, x).first;
      const Offset columns = last.first + last.cells - origin;
      // Whole cache lines where the channels allow.
      const Offset block = smaller((tile_vectors / (4 * columns)) & ~Offset{1}, length(box.channels) / lanes);
      const Offset row_step = block * lanes;
      const Quad down(p.y, y, box.y.end, 0, p.y.input_step, row_step);
      for (Offset left = length(box.channels); left > 0; left -= row_step) {
        const Offset vectors = smaller(block, (left + lanes - 1) / lanes);
        const Offset first = box.channels.end - larger(left, vectors * lanes);
        nan = reduce_quads<R, true>(down, {vectors, columns, p.x.input_step, 4 * row_step},
                                    input + origin * p.x.input_step + first, tile, lanes) ||
              nan;
        for (Offset column = x; column < x_end; column += smaller<Offset>(4, x_end - column)) {
          reduce_quads<R, false>(Quad(p.x, column, x_end, origin, 4 * row_step, p.x.output_step),
                                 {vectors, rows, row_step, p.y.output_step}, static_cast<const Lane*>(tile),
                                 output + column * p.x.output_step + first, lanes);
        }
      }
    }
    return nan;
  }

  static constexpr Offset row_granule = 4;
  static constexpr bool splits_rows = false;

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.z.kernel == 1 && is_wide_and_dense(p.y, 4) && is_wide_and_dense(p.x, 4) &&
           p.y.output > 1 && p.x.output > 1 && (p.x.input <= most_columns || p.x.kernel <= most_columns * 3 / 4);
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    const Box& box = job.box;
    bool nan = false;
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for (Offset z = box.z.begin; z < box.z.end; ++z) {
        const T* const slice =
            static_cast<const T*>(job.input) + plane * p.input_plane_step + taps_at(p.z, z).first * p.z.input_step;
        for (Offset left = length(box.y); left > 0; left -= 4) {
          const Offset y = box.y.end - left;
          nan = reduce(p, box, y, slice, static_cast<T*>(job.output) + output_offset(p, plane, z, y, 0)) || nan;
        }
      }
    }
    return nan;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
