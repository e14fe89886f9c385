// The first pass of the kernels in lines_shifted.hpp. With fewer channels than lanes, an input row is one run of
// elements, and the rows of each window are reduced into one line of a tile, with the padding filled in. Lines are
// made in batches, so that the second pass does not wait for this one's stores.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/along_rows/lines_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct LineMaker {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;

  /// `Width` vectors, `apart` from one another.
  template <int Width>
  NNPOOL_INLINE static void reduce_vectors(NanWatch<R>& watch, const T* input, Offset apart, const Offset* rows,
                                           Offset count, Lane* to) {
    Array<Acc, Width> acc;
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = R::load(input + i * apart);
    watch_all<Width>(watch, acc);
    NNPOOL_KEEP_ROLLED
    for (Offset row = 1; row < count; ++row) {
      Array<Acc, Width> v;
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) {
        v[i] = R::load(input + rows[row] + i * apart);
        acc[i] = R::combine(acc[i], v[i]);
      }
      watch_all<Width>(watch, v);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) simd::store(to + i * apart, acc[i]);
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
    return simd::load_first<lanes>(from, count, [](const T* cells) NNPOOL_ALWAYS_INLINE { return R::load(cells); });
  }

  /// Returns whether a NaN may have been lost.
  NNPOOL_OUTLINE static bool make(const Problem& p, const Job& job, const LineGroup& batch, Lane* tile) {
    const Offset cells = batch.cells;
    // What a mask leaves, to the bit: the sign of a zero sum must not depend on which of the two supplied its padding.
    const Acc padding = simd::in_register(R::keep(R::identity(), R::mask(0, 0)));
    for (Offset i = batch.padded; i < batch.count; ++i) {
      Lane* const line = tile + i * batch.pitch;
      for (Offset at = 0; at < batch.lead; at += lanes) simd::store(line + at, padding);
      for (Offset at = (batch.lead + cells) & -lanes; at < batch.pitch; at += lanes) simd::store(line + at, padding);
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
        for_each_row(p, listed, [&](Offset row) NNPOOL_ALWAYS_INLINE { *next++ = row; });
      }
      const T* const input = static_cast<const T*>(job.input) + line->input;
      const Offset count = rows_of(listed);
      if (cells < lanes) {
        const Offset readable = p.dense_input ? p.planes * p.input_plane_step - line->input : 0;
        simd::store(to, reduce_short(watch, input, readable, rows, count, cells));
        continue;
      }
      Offset at = 0;
      for (; tier<T> >= Tier::basic && at + 4 * lanes <= cells; at += 4 * lanes)
        reduce_vectors<4>(watch, input + at, lanes, rows, count, to + at);
      for (; at < cells; at += 2 * lanes) {
        const Offset first = smaller(at, cells - lanes);
        reduce_vectors<2>(watch, input + first, smaller(lanes, cells - lanes - first), rows, count, to + first);
      }
    }
    return watch.fired();
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
