// Dense channels-first, K x K with stride S: lanes are neighbouring outputs of a row. A strip of them walks down the
// plane. Padding at the sides is masked, and the masks stay in registers. A window deeper than the kernel has its
// slices merged into a tile first.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/along_rows/strip_driver.hpp"
#include "nnpool/detail/kernels/along_rows/strip_rows.hpp"
#include "nnpool/detail/kernels/along_rows/strip_walk.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The Scale for each Place of a strip.
template <class R>
NNPOOL_OUTLINE void strip_scales(const Problem& p, const Strips& strips, Offset slices, typename R::Scale* scales) {
  const R reducer(p.arithmetic);
  StripCounts counts;
  count_strip_taps(p, strips, R::lanes, slices, counts);
  NNPOOL_KEEP_ROLLED
  for (int place = 0; place < places; ++place) {
    const Footprint& footprint = counts.footprints[place];
    scales[place] = counts.by_lane ? reducer.scale(footprint, counts.cells, counts.counted) : reducer.scale(footprint);
  }
}

/// `Slices` is the depth of the whole windows that it takes directly.
template <class R, int K, int S, int Slices = 1>
struct Strip : Divisible {
  static constexpr Name name = Name(R::op, "_strip_", Slices > 1 ? Name(Slices, "x") : Name(), square_window<K, S>);
  using T = typename R::Element;
  static constexpr Offset lanes = R::lanes;
  static constexpr bool adds_bytes = R::byte_load != ByteLoad::none;
  static constexpr bool alternates = R::byte_load == ByteLoad::even_odd;
  using FlatRow = std::conditional_t<S == 1, std::conditional_t<alternates, ByteTripleRow<R>, ShiftedRow<R, K>>,
                                     std::conditional_t<adds_bytes, BytePairRow<R, K>, PairedRow<R, K>>>;
  using Row = std::conditional_t<Slices == 2, TwoSlices<FlatRow>, FlatRow>;
  static constexpr bool unrolls = S == 1 && tier<T> == Tier::full;
  /// Slices are merged in the tensor's own type, which must lose nothing.
  static constexpr bool has_depth = K > 1 && Slices == 1 && tier<T> >= Tier::basic&& R::stores_partials;

  static bool walk(const Problem& p, const Strips& strips) {
    const R reducer(p.arithmetic);
    typename R::Scale scales[places];
    if constexpr (R::uses_counts) strip_scales<R>(p, strips, Slices, scales);
    const Offset first_tap = strips.x * S - p.x.pad_begin;
    Row row;
    row.place({larger<Offset>(-first_tap, 0), smaller(p.x.input - first_tap, Row::reach)});
    if constexpr (Slices == 2) row.slice_step = strips.slice_step;
    const StripWalk<K, S> down(p.y, strips.rows);
    const Offset pitch = strips.pitch;
    const Offset output_pitch = strips.output_pitch;
    // The next block is asked for in order, at the pace at which the strips cross this one. Bytes come
    // slowly enough for the hardware to keep up.
    constexpr std::size_t pace = S * S * lanes * sizeof(T);
    std::uintptr_t upcoming = *strips.upcoming;
    const T* input = static_cast<const T*>(strips.input) + (strips.origin + down.first_row * pitch);
    T* output = static_cast<T*>(strips.output) + strips.target;
    for (Offset sheets = strips.sheets, column = 0;;) {
      T* to = as_base(output + column);
      down.template run<unrolls>(row, as_base(input + column * S), pitch, scales,
                                 [&](const typename Row::Line& line, const typename R::Scale& scale)
                                     NNPOOL_ALWAYS_INLINE {
                                       reducer.store(to, row.finish(line), scale);
                                       to = as_base(to + output_pitch);
                                       if constexpr (sizeof(T) > 1) upcoming = simd::prefetch<pace>(upcoming);
                                     });
      column += lanes;
      if (column < strips.count * lanes) continue;
      if (--sheets == 0) break;
      column = 0;
      input += strips.sheet_step;
      output += strips.output_sheet_step;
    }
    *strips.upcoming = upcoming;
    return row.watch.fired();
  }

  static Granules granules(const Problem&) noexcept { return bands_of(1); }

  static bool suits(const Problem& p) {
    // Bytes that are summed a whole vector at a time leave narrow planes to a kernel of half the width.
    constexpr Offset narrowest = alternates && tier<T> == Tier::full ? lanes / 2 + 1 : 1;
    return p.x.output >= narrowest && suits_strips(p, K, S) &&
           ((p.z.kernel == Slices && is_all_interior(p.z)) || (has_depth && suits_merged_slices(p, lanes, sizeof(T))));
  }

  static constexpr StripLoops describe() {
    StripLoops loops = {
        walk, nullptr, lanes, sizeof(T), Row::reach, Slices, adds_bytes ? byte_mean_block_bytes : strip_block_bytes};
    if constexpr (has_depth) loops.merge_slices = TapListUnrolled<R>::reduce;
    return loops;
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr StripLoops loops = describe();
    return for_each_strip(p, job, loops);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
