// The kernels of a max without indices, in order of preference.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/dispatch/lists/one_lane.hpp"
#include "nnpool/detail/kernels/passes/mark_nans.hpp"
#include "nnpool/detail/ops/extremum.hpp"
#include "nnpool/detail/ops/rescaled_max.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/dispatch/lists/row_pairs.hpp"
#include "nnpool/detail/kernels/across_channels/column_ring.hpp"
#include "nnpool/detail/kernels/across_channels/in_order.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_registers.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_rgb.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_tile.hpp"
#include "nnpool/detail/kernels/across_channels/separable.hpp"
#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/across_channels/stream_untiled.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/along_rows/lines_direct.hpp"
#include "nnpool/detail/kernels/along_rows/long_run.hpp"
#include "nnpool/detail/kernels/along_rows/short_rows.hpp"
#include "nnpool/detail/kernels/along_rows/strip.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

inline bool is_max(const Problem& p) { return !p.arithmetic.rescales_max; }
inline bool is_rescaled(const Problem& p) { return p.arithmetic.rescales_max; }

#ifdef NNPOOL_VECTOR_ISA
/// A min has no core and is seldom used, so it goes without the kernels that gain least for their size.
template <class R, bool HasCore = true>
constexpr void add_channels_last_max(KernelList& list) {
  using T = typename R::Element;
  constexpr Offset lanes = R::lanes;
  // This many channels fill a KiB.
  [[maybe_unused]] constexpr Offset kib = 1024 / sizeof(T);
  if constexpr (!simd::Native::is_fallback) list.add<RowPairTile<R>, is_max>(nhwc(7, 13, 2 * kib).same(3, 1));
  if constexpr (R::loses_nan && tier<T> == Tier::full)
    list.add<RowPairTile<R, 2>, is_max>(nhwc(13, 13, kib).window(2, 1));
  if constexpr (tier<T> >= Tier::basic) list.add<RowPairRegisters<R, 1>, is_max>(nhwc(28, 28, lanes).same(3, 1));
  if constexpr (tier<T> >= Tier::basic) add_strided_row_pairs<R, is_max>(list);
  if constexpr (!simd::Native::is_fallback) list.add<Separable<R, 5>, is_max>(nhwc(14, 14, 4 * lanes).same(5, 1));
  if constexpr (tier<T> >= Tier::basic)
    list.add<Separable<R, 3>, is_max>(nhwc(14, 14, 2 * lanes).same(3, 1).deep(4, 3));
  if constexpr (HasCore && !simd::Native::is_fallback) list.add<ColumnRing<R>, is_max>(ring_witness<T>);
  if constexpr (HasCore && reads_in_order<R>) list.add<InOrder<R>, is_max>(in_order_witness);
  if constexpr (tier<T> >= Tier::basic) list.add<TapListUnrolled<R>, is_max>(nhwc(20, 20, 3 * lanes).window(2, 2));
  if constexpr (HasCore && tier<T> == Tier::full)
    list.add<StreamUntiled<R>, is_max>(nhwc(16, 16, 8 * lanes).window(8, 8));
  if constexpr (HasCore) list.add_looped_list<TapListLooped<R>, is_max>();
  list.add<Stream<R>, is_max>(nhwc(28, 28, 3 * lanes).global());
}

/// For channels-first, and for fewer channels than lanes.
template <class R>
constexpr void add_row_max(KernelList& list) {
  using T = typename R::Element;
  if constexpr (tier<T> >= Tier::basic) list.add<Strip<R, 3, 1>, is_max>(nchw(16, 28, 28).same(3, 1));
  // These load each cell once for each tap, which is too dear where a cell must be converted.
  if constexpr (!simd::Native::is_fallback && !R::converts) {
    list.add<Strip<R, 5, 1>, is_max>(nchw(4, 56, 56).same(5, 1));
    if constexpr (sizeof(T) < 4) list.add<Strip<R, 7, 1>, is_max>(nchw(16, 32, 32).same(7, 1));
  }
  // SSE2 has no max of signed bytes, and converts a 16-bit float slowly. The general kernel takes fewer of both.
  constexpr bool is_dear = simd::Native::is_fallback && (R::converts || std::is_same_v<T, std::int8_t>);
  if constexpr (!is_dear) list.add<Strip<R, 3, 2>, is_max>(nchw(4, 56, 56).same(3, 2));
  if constexpr (tier<T> == Tier::full) list.add<Strip<R, 2, 2, 2>, is_max>(nchw(2, 28, 56).window(2, 2).deep(4, 2));
  if constexpr (!is_dear || sizeof(T) == 1) list.add<Strip<R, 2, 2>, is_max>(nchw(16, 32, 32).window(2, 2));
  if constexpr (tier<T> >= Tier::basic) list.add<Strip<R, 1, 2>, is_max>(nchw(4, 56, 56).window(1, 2));
  if constexpr (!simd::Native::is_fallback) list.add<Strip<R, 2, 1>, is_max>(nchw(16, 32, 32).window(2, 1));
  if constexpr (!simd::Native::is_fallback && !R::converts)
    list.add<LinesDirect<R>, is_max>(nchw(8, 1, 1500).window(1, 3, 3));
  if constexpr (sizeof(T) == 4 && R::lanes == 8) list.add<RowPairRgb<R>, is_max>(nhwc(64, 64, 3).same(3, 2));
  list.add<LongRun<R>, is_max>(nchw(64, 14, 14).global());
  if constexpr (!simd::Native::is_fallback) list.add<ShortRows<R>, is_max>(volumes_witness);
}
#endif

template <class Simd, class T>
struct KernelsOf<Operation::max, Simd, T> {
  static constexpr void add_to(KernelList& list) {
#ifdef NNPOOL_VECTOR_ISA
    if constexpr (Simd::is_vector) {
      add_channels_last_max<Max<Simd, T>>(list);
      add_row_max<Max<Simd, T>>(list);
      if constexpr (sizeof(T) == 1) {
        using Rescaled = RescaledMax<Simd, T>;
        if constexpr (tier<T> == Tier::full) {
          list.add<Stream<Rescaled>, is_rescaled>(nhwc(28, 28, 3 * Rescaled::lanes).global().under(Variant::rescaled));
        }
        list.add<LongRun<Rescaled>, is_rescaled>(nchw(64, 14, 14).global().under(Variant::rescaled));
      }
    }
#endif
    if constexpr (!Simd::is_vector) add_one_lane_max<T, is_max>(list);
    list.add_general<Max<Simd, T>, is_max>();
    if constexpr (!Simd::is_vector) list.add_to_core<Direct<Max<Simd, T>>, is_max>();
    if constexpr (std::is_integral_v<T>) {
      list.add_general<RescaledMax<Simd, T>, is_rescaled>(Variant::rescaled);
      list.add_to_core<Direct<RescaledMax<Simd, T>>, is_rescaled>();
    }
  }

  static constexpr decltype(KernelTable::repair) repair() {
    if constexpr (Max<Simd, T>::loses_nan) {
      // An object that holds only a core has no general kernel.
      return NanMarker<Simd, std::conditional_t<NNPOOL_DIGIT(NNPOOL_CORE_ONLY) == 1, Direct<NansOfMax>,
                                                General<NansOfMax, Fill::channels>>>::run;
    } else {
      return nullptr;
    }
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
