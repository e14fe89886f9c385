// Finds out whether a max may have dropped a NaN.
//
// The max instruction of x86 returns its second operand if either is NaN. Carrying NaN through every step would cost
// several instructions, so kernels show what they load to a watch, at one comparison for two vectors.
#pragma once

#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Notes whether any vector that it saw held a NaN. It does nothing, and costs nothing, unless it is `Needed`.
template <class R, bool Needed = R::loses_nan>
struct NanWatch {
  template <class... Vectors>
  NNPOOL_INLINE void see(const Vectors&...) {}
  NNPOOL_INLINE bool fired() const { return false; }
};

template <class R>
struct NanWatch<R, true> {
  using Acc = typename R::Acc;
  using Mask = decltype(simd::unordered(Acc(), Acc()));
  /// This is a vector even where masks have registers of their own. g++ 12 would move one of those to an integer
  /// register and back on every round of a loop.
  simd::IntsLike<Acc> seen = simd::IntsLike<Acc>(0);
  /// Where there are registers to spare, notes go to two vectors in turn, so that each waits for fewer before it.
  static constexpr bool alternates = simd::lanes<Acc> >= 16;
  simd::IntsLike<Acc> seen_next = seen;

  NNPOOL_INLINE void note(Mask nans) {
    const simd::IntsLike<Acc> noted = simd::computed_here(seen | nans);
    seen = alternates ? seen_next : noted;
    if constexpr (alternates) seen_next = noted;
  }
  NNPOOL_INLINE void see(Acc a, Acc b) { note(simd::unordered(a, b)); }
  NNPOOL_INLINE void see(Acc a) { see(a, a); }
  NNPOOL_INLINE bool fired() const { return simd::any(alternates ? seen | seen_next : seen); }
};

/// Marks the lanes in which any of `Count` vectors is NaN.
template <int Count, class V>
NNPOOL_INLINE auto unordered_among(const V* v) {
  if constexpr (Count <= 2) {
    return simd::unordered(v[0], v[Count - 1]);
  } else {
    // The first half has whole pairs, so that no comparison is spent on a single vector but the last.
    constexpr int pairs = (Count + 1) / 2;
    constexpr int first = 2 * ((pairs + 1) / 2);
    return unordered_among<first>(v) | unordered_among<Count - first>(v + first);
  }
}

template <int Count, class R, bool Needed, class V>
NNPOOL_INLINE void watch_all(NanWatch<R, Needed>& watch, const V* v) {
  if constexpr (Needed) watch.note(unordered_among<Count>(v));
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
