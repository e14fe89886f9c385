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
  if constexpr (tier<T> >= Tier::broad) list.add<RowPairTile<R, 3>, is_max>();
  if constexpr (sizeof(T) == 4 && tier<T> == Tier::full) list.add<RowPairTile<R, 2>, is_max>();
  if constexpr (sizeof(T) == 1) list.add<RowPairRegisters<R, 2, 1>, is_max>();
  if constexpr (tier<T> >= Tier::basic) list.add<RowPairRegisters<R, 1>, is_max>();
  if constexpr (tier<T> >= Tier::broad) {
    list.add<RowPairReload<R, 3>, is_max>();
    list.add<RowPairReload<R, 2>, is_max>();
    list.add<Separable<R, 5>, is_max>();
  }
  list.add<Separable<R, 3>, is_max>();
  list.add<RunningMaxAcross<R>, is_max>();
  if constexpr (tier<T> >= Tier::basic) list.add<TapListUnrolled<R>, is_max>();
  if constexpr (tier<T> == Tier::full) list.add<StreamUntiled<R>, is_max>();
  list.add<TapListLooped<R>, is_max>();
  list.add<Stream<R>, is_max>();
}

/// For channels-first, and for fewer channels than lanes.
template <class R>
constexpr void add_row_max(KernelList& list) {
  using T = typename R::Element;
  constexpr Condition is_max = does<Reduction::max>;
  if constexpr (sizeof(T) == 1) {
    list.add<Transposed<RowPairRegisters<R, 1>, 1>, is_max>();
    list.add<Transposed<RowPairRegisters<R, 2, 1>, 2>, is_max>();
    list.add<Transposed<TapListUnrolled<R>, 1>, is_max>();
  }
  list.add<Strip<R, 3, 1>, is_max>();
  list.add<Strip<R, 3, 2>, is_max>();
  if constexpr (tier<T> == Tier::full) list.add<Strip<R, 2, 2, 2>, is_max>();
  list.add<Strip<R, 2, 2>, is_max>();
  list.add<Strip<R, 1, 2>, is_max>();
  list.add<Strip<R, 2, 1>, is_max>();
  if constexpr (tier<T> >= Tier::broad) list.add<LinesDirect<R>, is_max>();
  if constexpr (sizeof(T) == 4 && R::lanes >= 8) list.add<RowPairRgb<R>, is_max>();
  list.add<RunningMaxAlong<R>, is_max>();
  list.add<LongRun<R>, is_max>();
  list.add<LongRunPixels<R>, is_max>();
  if constexpr (tier<T> >= Tier::broad) list.add<Transposed<TapListLooped<R>>, is_max>();
  if constexpr (sizeof(T) == 1) list.add<Transposed<Stream<R>>, is_max>();
  list.add<LinesFolded<R>, is_max>();
  list.add<LinesShifted<R, (tier<T> >= Tier::broad)>, is_max>();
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
    list.add<Scan<Max<Simd, T, WideLane<T>>>, does<Reduction::max>>();
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
