// Channels-first K x K windows with stride S, and windows that are one row of those. K is up to 3, or 7 for a max.
//
//   output[y][x] = finish(combine over i, j < K of input[y * S + i - top][x * S + j - left])
//
// The lanes are neighbouring outputs of one row. A strip is a vector of them, and walks down the plane. Each input row
// is loaded and reduced along x once (strip_rows.hpp), and waits in a register for the windows that share it
// (strip_walk.hpp).
//
//        strip 0  strip 1
//      .[--------][--------]--].      The last strip overlaps the one before it.
//      .[   |    ][   |    ]  ].      Padding at the sides is masked, and the masks stay in registers.
//      .[   v    ][   v    ]  ].      Rows of padding are skipped.
//
// At stride 2, a row of several strips is taken from left to right instead (strip_across.hpp). At stride 1, several
// narrow rows may share a vector (strip_packed.hpp).
//
// Loads run on past the ends of a row, into its neighbours. So do stores, if a row is narrower than a vector.
// strip_edges.hpp keeps both inside the tensors. An input with gaps is first copied into a tile, and a window deeper
// than `Slices` has its slices merged there (strip_tile.hpp).
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/along_rows/strip_across.hpp"
#include "nnpool/detail/kernels/along_rows/strip_driver.hpp"
#include "nnpool/detail/kernels/along_rows/strip_packed.hpp"
#include "nnpool/detail/kernels/along_rows/strip_rows.hpp"
#include "nnpool/detail/kernels/along_rows/strip_walk.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// `Slices` is the depth of the unpadded windows that it takes without a tile.
template <class R, int K, int S, int Slices = 1>
struct Strip : Divisible {
  static constexpr Name name = Name(R::op, "_strip_", Slices > 1 ? Name(Slices, "x") : Name(), square_window<K, S>);
  using T = typename R::Element;
  static constexpr Offset lanes = R::lanes;
  static constexpr bool alternates = R::byte_load == ByteLoad::even_odd;
  static constexpr bool sums_pairs = !R::idempotent && widens_in_pairs<T>;
  /// Whether it has strip_across.hpp's loop. Summing in pairs is quicker on the way down.
  static constexpr bool can_go_across = S == 2 && !sums_pairs && tier<T> >= Tier::basic;
  /// The row reducer for this stride and these lanes.
  template <bool Twins>
  using FlatRow = std::conditional_t<S == 1, std::conditional_t<alternates, ByteTripleRow<R>, ShiftedRow<R, K>>,
                                     std::conditional_t<sums_pairs, PairSumRow<R, K, Twins>, PairedRow<R, K, Twins>>>;
  template <bool Twins>
  using Row = std::conditional_t<Slices == 2, TwoSlices<FlatRow<Twins>>, FlatRow<Twins>>;
  static constexpr Offset reach = Row<false>::reach;
  /// Whether it takes two rows at once, where each fills only one of a vector's two blocks of 16 bytes.
  static constexpr bool has_twin_rows = S == 2 && simd::vector_bytes == 32;
  static constexpr bool unrolls = S == 1 && tier<T> == Tier::full;
  /// Whether it takes deeper windows too. Their slices are merged in the tensor's own type, which must lose nothing.
  static constexpr bool has_depth = R::stores_partials && (K == 2 || K == 3) && Slices == 1 && tier<T> >= Tier::basic;

  static constexpr bool packs_sums = R::byte_load == ByteLoad::half && sizeof(OutputOf<R>) == 1;
  /// Whether it has strip_packed.hpp's loop. That combines in another order, which would show in a float's zeros,
  /// and in its sums.
  static constexpr bool can_pack =
      S == 1 && K <= 3 && (R::idempotent ? sizeof(T) < 4 : packs_sums) && tier<T> >= Tier::basic;
  /// Whether it takes layers that pool along x alone too.
  static constexpr bool has_rows = Slices == 1 && tier<T> >= Tier::basic;

  static bool walk(const Problem& p, const Strips& strips) {
    if constexpr (has_twin_rows) {
      if (strips.twin_input != 0) return walk_down<K, S, true>(p, strips);
    }
    if constexpr (can_go_across) {
      if (K == 1 || goes_across(p, loops())) return StripsAcross<R, K, Slices>::run(p, strips);
    } else if constexpr (has_rows) {
      if (pools_rows_alone(p)) return walk_down<1, 1>(p, strips);
    }
    return walk_down<K, S>(p, strips);
  }

  /// Walks down each of the strips, in each of their sheets, with windows of that height and stride.
  template <int Height, int Down, bool Twins = false>
  NNPOOL_INLINE static bool walk_down(const Problem& p, const Strips& strips) {
    using Line = typename Row<Twins>::Line;
    NNPOOL_ASSERT(strips.count > 0 && strips.sheets > 0 && length(strips.rows) > 0);
    const R reducer(p.arithmetic);
    typename R::Scale scales[places];
    if constexpr (R::uses_counts) strip_scales<R>(p, strips, 0, Slices, scales);
    const Offset first_tap = strips.x * S - p.x.pad_begin;
    Row<Twins> row;
    row.place({larger<Offset>(-first_tap, 0), smaller(p.x.input - first_tap, reach)}, strips.twin_input);
    const Offset twin_output = strips.twin_output;
    if constexpr (Slices == 2) row.slice_step = strips.slice_step;
    const std::conditional_t<(Height > 3), TallStripWalk<Height>, StripWalk<Height, Down>> down(p.y, strips.rows);
    const Offset pitch = strips.pitch;
    const Offset output_pitch = strips.output_pitch;
    // A single strip prefetches a little ahead of itself. Several prefetch the next block in order, at the pace at
    // which they cross this one. Bytes are consumed slowly enough for the hardware to keep up.
    constexpr std::size_t step_bytes = Down * S * lanes * sizeof(T);
    const bool is_single = p.x.output <= lanes;
    const std::size_t pace = is_single ? static_cast<std::size_t>(Down * pitch) * sizeof(T) : step_bytes;
    std::uintptr_t upcoming = *strips.upcoming;
    const T* input = static_cast<const T*>(strips.input) + (strips.origin + down.first_row * pitch);
    auto* output = static_cast<OutputOf<R>*>(strips.output) + strips.target;
    // This is one loop over both the sheets and their strips. Two would cost more to restart, which shows on small
    // planes.
    Offset sheets_left = strips.sheets;
    Offset column = 0;
    while (true) {
      auto* to = as_base(output + column);
      if (is_single) upcoming = address_of(input, prefetch_lead_bytes / sizeof(T));
      const auto emit = [&](const Line& line, const typename R::Scale& scale) NNPOOL_ALWAYS_INLINE {
        if constexpr (Twins) {
          Array<OutputOf<R>, lanes> both;
          reducer.store(both, row.finish(line), scale);
          copy_elements(to, &both[0], lanes / 2);
          copy_elements(to + twin_output, both + lanes / 2, lanes / 2);
        } else {
          reducer.store(to, row.finish(line), scale);
        }
        to = as_base(to + output_pitch);
        if constexpr (sizeof(T) > 1) simd::prefetch<step_bytes, 1>(upcoming);
        upcoming += pace;
      };
      down.template run<unrolls && Height == K>(row, as_base(input + column * S), pitch, scales, emit);
      column += lanes;
      if (column >= strips.count * lanes) {
        if (--sheets_left == 0) break;
        column = 0;
        input += strips.sheet_step;
        output += strips.output_sheet_step;
      }
    }
    if constexpr (sizeof(T) > 1) *strips.upcoming = upcoming;
    return row.watch.fired();
  }

  static constexpr StripLoops describe() {
    StripLoops described = {};
    described.walk = walk;
    if constexpr (has_depth) described.merge_slices = TapListUnrolled<R>::reduce;
    if constexpr (can_pack) described.walk_packed = walk_packed_rows<R, K>;
    described.kernel = K;
    described.stride = S;
    described.slices = Slices;
    described.lanes = lanes;
    described.reach = reach;
    described.element_bytes = sizeof(T);
    described.output_bytes = sizeof(OutputOf<R>);
    described.block_bytes = R::byte_load != ByteLoad::none ? byte_mean_block_bytes : strip_block_bytes;
    // Bytes that are summed a whole vector at a time leave narrow planes to a kernel of half the width.
    described.narrowest = alternates && tier<T> == Tier::full ? lanes / 2 + 1 : 1;
    described.quarter_vector = (sizeof(T) == 2 ? simd::vector_bytes / 2 : lanes) / 4;
    described.has_rows = has_rows;
    described.has_twin_rows = has_twin_rows;
    described.sums_pairs = sums_pairs;
    described.can_go_across = can_go_across;
    return described;
  }
  static const StripLoops& loops() {
    static constexpr StripLoops described = describe();
    return described;
  }

  static Granules granules(const Problem&, Notes&) noexcept { return bands_of(1); }
  static bool suits(const Problem& p) { return p.channels == 1 && suits_strips(p, loops()); }
  static bool pays(const Problem& p) { return strips_pay(p, loops()); }

  /// Slices that must be merged cost more than a narrower kernel that takes two at once.
  static bool gains_by_width(const Problem& p) {
    if (packs_rows(p, loops())) return p.y.input * p.x.input > lanes / 2;
    // A sum of floats at stride 2 loses where a second strip is mostly idle.
    const bool fills_strips =
        R::inexact && sizeof(T) == 4 && S == 2 ? fills_pieces(p.x.output, lanes) : p.x.output > lanes / 2;
    return fills_strips && (K == 3 || p.z.kernel == Slices);
  }

  static bool run(const Problem& p, const Job& job) noexcept { return for_each_strip(p, job, loops()); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
