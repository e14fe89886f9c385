// The kernels of a max without indices, in order of preference.
#pragma once

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/any_layout/scan.hpp"
#include "nnpool/detail/ops/extremum.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/kernels/across_channels/row_pair_registers.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_reload.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_rgb.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_tile.hpp"
#include "nnpool/detail/kernels/across_channels/separable.hpp"
#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/across_channels/stream_untiled.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/across_planes/transposed.hpp"
#include "nnpool/detail/kernels/along_rows/lines_direct.hpp"
#include "nnpool/detail/kernels/along_rows/lines_shifted.hpp"
#include "nnpool/detail/kernels/along_rows/long_run.hpp"
#include "nnpool/detail/kernels/along_rows/long_run_pixels.hpp"
#include "nnpool/detail/kernels/along_rows/strip.hpp"
#include "nnpool/detail/kernels/any_layout/running_max.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

#ifdef NNPOOL_VECTOR_ISA
template <class R>
constexpr void add_channels_last_max(KernelList& list) {
  using T = typename R::Element;
  constexpr Condition is_max = does<Reduction::max>;
  constexpr Offset lanes = R::lanes;
  // This many channels fill a KiB.
  constexpr Offset kib = 1024 / sizeof(T);
  if constexpr (tier<T> >= Tier::broad) list.add<RowPairTile<R, 3>, is_max>(nhwc(7, 13, 2 * kib).same(3, 1));
  if constexpr (sizeof(T) == 4 && tier<T> == Tier::full)
    list.add<RowPairTile<R, 2>, is_max>(nhwc(7, 13, 2 * kib).window(2, 1));
  if constexpr (sizeof(T) == 1) list.add<RowPairRegisters<R, 2, 1>, is_max>(nhwc(14, 14, 4 * lanes).same(3, 2));
  if constexpr (tier<T> >= Tier::basic) list.add<RowPairRegisters<R, 1>, is_max>(nhwc(14, 14, 4 * lanes).same(3, 1));
  if constexpr (tier<T> >= Tier::broad) {
    list.add<RowPairReload<R, 3>, is_max>(nhwc(7, 72, kib / 8).same(3, 2));
    list.add<RowPairReload<R, 2>, is_max>(nhwc(14, 14, 4 * lanes).window(2, 1));
    list.add<Separable<R, 5>, is_max>(nhwc(14, 14, 4 * lanes).same(5, 1));
  }
  list.add<Separable<R, 3>, is_max>(nhwc(14, 14, 2 * lanes).same(3, 1).deep(4, 3));
  list.add<RunningMaxAcross<R>, is_max>(nhwc(14, 14, 4 * lanes).same(9, 1));
  if constexpr (tier<T> >= Tier::basic) list.add<TapListUnrolled<R>, is_max>(nhwc(14, 14, 4 * lanes).window(2, 2));
  if constexpr (tier<T> == Tier::full) list.add<StreamUntiled<R>, is_max>(nhwc(7, 7, 8 * lanes).global());
  list.add<TapListLooped<R>, is_max>(nhwc(14, 14, 4 * lanes).same(3, 3));
  list.add<Stream<R>, is_max>(nhwc(14, 14, 4 * lanes).same(7, 3));
}

/// For channels-first, and for fewer channels than lanes.
template <class R>
constexpr void add_row_max(KernelList& list) {
  using T = typename R::Element;
  constexpr Condition is_max = does<Reduction::max>;
  if constexpr (sizeof(T) == 1) {
    constexpr Offset lanes = R::lanes;
    list.add<Transposed<RowPairRegisters<R, 1>, 1>, is_max>(nchw(256, lanes / 3, lanes / 3).same(3, 1));
    list.add<Transposed<RowPairRegisters<R, 2, 1>, 2>, is_max>(nchw(128, lanes / 2, lanes / 2).same(3, 2));
    list.add<Transposed<TapListUnrolled<R>, 1>, is_max>(nchw(256, lanes / 4, lanes / 4).window(2, 2));
  }
  list.add<Strip<R, 3, 1>, is_max>(nchw(4, 56, 56).same(3, 1));
  list.add<Strip<R, 3, 2>, is_max>(nchw(4, 56, 56).same(3, 2));
  if constexpr (tier<T> == Tier::full) list.add<Strip<R, 2, 2, 2>, is_max>(nchw(2, 28, 56).window(2, 2).deep(4, 2));
  list.add<Strip<R, 2, 2>, is_max>(nchw(4, 56, 56).window(2, 2));
  list.add<Strip<R, 1, 2>, is_max>(nchw(4, 56, 56).window(1, 2));
  list.add<Strip<R, 2, 1>, is_max>(nchw(4, 56, 56).window(2, 1));
  if constexpr (tier<T> >= Tier::broad) list.add<LinesDirect<R>, is_max>(nhwc(64, 64, 3).window(2, 2));
  if constexpr (sizeof(T) == 4 && R::lanes >= 8) list.add<RowPairRgb<R>, is_max>(nhwc(64, 64, 3).same(3, 2));
  list.add<RunningMaxAlong<R>, is_max>(nchw(4, 56, 56).same(9, 1));
  list.add<LongRun<R>, is_max>(nchw(64, 14, 14).global());
  list.add<LongRunPixels<R>, is_max>(nhwc(64, 64, 3).global());
  if constexpr (tier<T> >= Tier::broad) list.add<Transposed<TapListLooped<R>>, is_max>(nchw(128, 12, 12).window(3, 3));
  if constexpr (sizeof(T) == 1) list.add<Transposed<Stream<R>>, is_max>(nchw(64, 21, 21).window(7, 7));
  list.add<LinesFolded<R>, is_max>(nchw(3, 56, 56).bins(5, 5));
  list.add<LinesShifted<R, (tier<T> >= Tier::broad)>, is_max>(nhwc(64, 64, 3).same(5, 2));
}
#endif

template <class Simd, class T>
struct KernelsOf<Operation::max, Simd, T> {
  static constexpr void add_to(KernelList& list) {
#ifdef NNPOOL_VECTOR_ISA
    if constexpr (Simd::is_vector) {
      add_channels_last_max<Max<Simd, T>>(list);
      add_row_max<Max<Simd, T>>(list);
    }
#endif
    list.add<Scan<Max<Simd, T, WideLane<T>>>, does<Reduction::max>>(awkward_layer);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
