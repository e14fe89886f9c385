// What slide.hpp, slide_pixels.hpp and stacked.hpp share. All are channels-last, and make two output rows at once from
// the input rows that their windows have in common. drivers/row_pairs.hpp does their geometry, and says which taps they
// must watch for NaN.
#pragma once

#include <type_traits>

#include "nnpool/detail/kernels/across_channels/row_pair_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// `N` is 1 for a kernel that leaves out the lower row.
template <class R, int K, int S, int N = 2>
struct RowPairBase : Divisible {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  /// A Scale of one vector is copied, so that it can stay in a register.
  using HeldScale = std::conditional_t<sizeof(Scale) <= sizeof(Acc), const Scale, const Scale&>;
  static constexpr Offset lanes = R::lanes;
  static constexpr int height = K + (N - 1) * S;
  static_assert(sizeof(Scale) <= largest_pair_scale_bytes && height <= most_pair_rows);

  /// A load that the compiler may fold into its one use.
  NNPOOL_INLINE static Loaded<R> load_unwatched(const T* from) {
    if constexpr (R::loses_nan) return simd::load<Acc>(from);
    return R::load(from);
  }

  NNPOOL_INLINE static MaskOf<R> mask(bool is_cell) { return R::mask(0, is_cell ? lanes : 0); }

  /// From one vector for each input row, those of the two output rows.
  NNPOOL_INLINE static void reduce_rows(const Loaded<R>* v, Acc& upper, Acc& lower) {
    const Acc upper_rest = combine_all<K - 1, R>(v + 1);
    upper = R::combine(upper_rest, v[0]);
    if constexpr (N == 2) lower = R::combine(S == 1 ? upper_rest : combine_all<K - 1, R>(v + S), v[height - 1]);
  }

  /// For the stores that come `ahead` elements after those at `to` and `to + down`.
  NNPOOL_INLINE static void prepare_stores(const T* to, Offset down, Offset ahead = store_lead_bytes / sizeof(T)) {
    simd::prepare_store(address_of(to, ahead));
    simd::prepare_store(address_of(to, down + ahead));
  }

  static Granules granules(const Problem&) noexcept { return bands_of(N); }
};

template <class R>
void set_pair_scale(const Problem& p, const Footprint& footprint, void* scale) {
  *static_cast<typename R::Scale*>(scale) = R(p.arithmetic).scale(footprint);
}

template <class R>
bool holds_nan(const void* input, Offset pixels, Offset step, Offset channels) {
  const Offset last = channels - R::lanes;
  NanWatch<R> watch;
  for (Offset pixel = 0; pixel < pixels; ++pixel) {
    const auto* const from = static_cast<const typename R::Element*>(input) + pixel * step;
    NNPOOL_KEEP_ROLLED
    for (Offset c = 0; c < channels; c += 2 * R::lanes) {
      watch.see(R::load(from + smaller(c, last)), R::load(from + smaller(c + R::lanes, last)));
    }
  }
  return watch.fired();
}

/// `SkipsRim` is false for a loop that watches every cell itself.
template <class R, bool SkipsRim = true>
constexpr RowPairLoops row_pair_loops(RowPairLoop plain, RowPairLoop general, Offset rows = 2) {
  RowPairLoops loops = {plain, general, nullptr, nullptr, R::lanes, sizeof(typename R::Element), rows, R::idempotent};
  if constexpr (R::uses_counts) loops.set_scale = set_pair_scale<R>;
  if constexpr (R::loses_nan && SkipsRim) loops.holds_nan = holds_nan<R>;
  return loops;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
