// A reducer says what is accumulated and how it is finished. Kernels are templated on one, and supply the loops.
//
//   Element, Acc, lanes      The tensor's type; an accumulator for `lanes` outputs.
//   R(const Arithmetic&)
//   identity(), load(p), combine(a, b)     load reads `lanes` elements, into an Acc or something that converts to one.
//   capacity                 The taps that one Acc may hold. If `rounds`, only the additions that any one tap goes
//                            through are limited to it, so a tree may hold more, and take(acc, p) is
//                            combine(acc, load(p)).
//   Scale, scale(footprint)  The part of the finish that depends on the window's counts.
//   scale(outer, cells, counted)   The same, where the innermost axis has its own counts in each lane.
//   store(p, acc, scale)     Finishes and writes `lanes` outputs.
//   Total, empty_total(), add(total, acc), store_total(p, total, footprint)   For windows beyond `capacity`.
//   loses_nan                combine may drop a NaN, so kernels show each loaded vector to a NanWatch.
//   idempotent               A tap may be read twice.
// Reducers for kernels that mask lanes also have:
//   mask(begin, end), keep(acc, mask)      keep sets the lanes outside [begin, end) to the identity.
//   Accumulation             A type with all but the finish, which reducers share to share code.
// and those for kernels that reduce along a run, where any lane may take any element:
//   span, load_span(p), span_mask(begin, end)   load_span reads `span` elements. If that is more than `lanes`, it
//                            also takes the mask.
// A reducer made for one kernel has only what that kernel uses.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/simd/simd.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/simd/shuffles.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

inline constexpr Offset unlimited = INT32_MAX;

template <class R>
using Loaded = decltype(R::load(nullptr));

NNPOOL_INLINE std::int32_t cells_of(const Footprint& f) { return f.cells[0] * f.cells[1] * f.cells[2]; }

NNPOOL_INLINE std::int32_t divisor_of(const Arithmetic& arithmetic, const Footprint& f) {
  return arithmetic.given_divisor != 0 ? arithmetic.given_divisor : f.counted;
}

/// The divisor in each lane, where `counted` holds the innermost axis's share.
template <class I>
NNPOOL_INLINE I divisors_of(const Arithmetic& arithmetic, const Footprint& outer, I counted) {
  return arithmetic.given_divisor != 0 ? I(arithmetic.given_divisor) : simd::multiply_low(I(outer.counted), counted);
}

/// The Scale of a reducer whose finish ignores the counts.
struct NoScale {};

/// A Total with one wide number per lane.
template <class Wide, Offset Lanes>
struct LaneTotals {
  Wide lane[static_cast<std::size_t>(Lanes)];

  template <class V>
  NNPOOL_INLINE void add(V acc) {
    simd::add_widened(lane, acc);
  }
};

/// Notes whether any loaded vector held a NaN: one compare for two vectors, which is cheaper than carrying NaN
/// through every max.
template <class R, bool Needed = R::loses_nan>
struct NanWatch {
  template <class... Vectors>
  NNPOOL_INLINE void see(const Vectors&...) {}
  NNPOOL_INLINE bool fired() const { return false; }
};

template <class R>
struct NanWatch<R, true> {
  using Acc = typename R::Acc;
  using Mask = simd::IntsLike<Acc>;
  Mask seen = Mask(0);

  NNPOOL_INLINE void note(Mask nans) { seen = simd::computed_here(seen | nans); }
  NNPOOL_INLINE void see(Acc a, Acc b) { note(simd::unordered(a, b)); }
  NNPOOL_INLINE void see(Acc a) { see(a, a); }
  NNPOOL_INLINE bool fired() const { return simd::any(seen); }
};

template <int Count, class V>
NNPOOL_INLINE simd::IntsLike<V> unordered_among(const V* v) {
  if constexpr (Count <= 2) {
    return simd::unordered(v[0], v[Count - 1]);
  } else {
    constexpr int first = (Count + 2) / 4 * 2;
    return unordered_among<first>(v) | unordered_among<Count - first>(v + first);
  }
}

/// Combines `Count` vectors as a balanced tree.
template <int Count, class R, class V>
NNPOOL_INLINE typename R::Acc combine_all(const V* v) {
  if constexpr (Count == 1) {
    return v[0];
  } else if constexpr (Count == 2) {
    return R::combine(v[0], v[1]);
  } else {
    return R::combine(combine_all<Count - Count / 2, R>(v), combine_all<Count / 2, R>(v + (Count - Count / 2)));
  }
}

template <int Count, class R, bool Needed, class V>
NNPOOL_INLINE void watch_all(NanWatch<R, Needed>& watch, const V* v) {
  if constexpr (Needed) watch.note(unordered_among<Count>(v));
}

/// Watches and combines `Count` vectors fresh from the input.
template <int Count, class R>
NNPOOL_INLINE typename R::Acc reduce_loaded(NanWatch<R>& watch, const Loaded<R>* v) {
  watch_all<Count>(watch, v);
  return combine_all<Count, R>(v);
}

/// Combines `acc` with four loads `step` apart, or with four spans. A float addition takes one operand from memory,
/// so a chain of them is shorter than a tree.
template <bool Spans = false, class R>
NNPOOL_INLINE typename R::Acc add_four(NanWatch<R>& watch, typename R::Acc acc, const typename R::Element* from,
                                       Offset step) {
  const auto load = [](const typename R::Element* first) NNPOOL_ALWAYS_INLINE {
    if constexpr (Spans) {
      return R::load_span(first);
    } else {
      return R::load(first);
    }
  };
  if constexpr (R::rounds) {
    return R::combine(R::take(R::take(R::take(load(from), from + step), from + 2 * step), from + 3 * step), acc);
  } else {
    const typename R::Acc v[] = {load(from), load(from + step), load(from + 2 * step), load(from + 3 * step)};
    return R::combine(acc, reduce_loaded<4>(watch, v));
  }
}

#ifdef NNPOOL_VECTOR_ISA
/// Lane i of the result is all the lanes of vectors[i], combined.
template <class R>
NNPOOL_OUTLINE typename R::Acc fold_all(const typename R::Acc* vectors) {
  using Acc = typename R::Acc;
  const auto merge = [](Acc a, Acc b) NNPOOL_ALWAYS_INLINE { return R::combine(a, b); };
  Acc quads[Acc::size / 4];
  NNPOOL_KEEP_ROLLED
  for (Offset i = 0; i < R::lanes / 4; ++i) quads[i] = simd::fold<4>(vectors + 4 * i, merge);
  return simd::fold<R::lanes / 4, 4>(quads, merge);
}
#endif

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
