// Ways to combine several vectors with any reducer. Each has a fixed order, so that a float sum's bits do not depend on
// how its work was divided.
#pragma once

#include "nnpool/detail/ops/bundle.hpp"
#include "nnpool/detail/ops/nan_watch.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Combines two vectors that were just loaded.
template <class R>
NNPOOL_INLINE typename R::Acc combine_loaded(const Loaded<R>& a, const Loaded<R>& b) {
  if constexpr (R::adds_beside_loads) {
    return simd::add_beside_conversions(a, b);
  } else {
    return R::combine(a, b);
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

/// `Count` accumulators that hold nothing.
template <class R, int Count>
NNPOOL_INLINE Bundle<typename R::Acc, Count> identities() {
  Bundle<typename R::Acc, Count> all;
  NNPOOL_UNROLL
  for (int i = 0; i < Count; ++i) all.part[i] = R::identity();
  return all;
}

/// Combines two bundles part by part.
template <class R, int Count>
NNPOOL_INLINE Bundle<typename R::Acc, Count> combine_parts(Bundle<typename R::Acc, Count> a,
                                                           const Bundle<typename R::Acc, Count>& b) {
  a.part[0] = R::combine(a.part[0], b.part[0]);
  if constexpr (Count > 1) a.part[1] = R::combine(a.part[1], b.part[1]);
  if constexpr (Count > 2) {
    a.part[2] = R::combine(a.part[2], b.part[2]);
    a.part[3] = R::combine(a.part[3], b.part[3]);
  }
  return a;
}

/// Watches and combines `Count` vectors fresh from the input.
template <int Count, class R, class V>
NNPOOL_INLINE typename R::Acc reduce_loaded(NanWatch<R>& watch, const V* v) {
  watch_all<Count>(watch, v);
  return combine_all<Count, R>(v);
}

/// Combines `acc` with four loads `step` apart, or with four spans. A float addition takes one operand from memory,
/// so a chain of them is shorter than a tree. Where loads go in pairs, ask for the `Tree`, which keeps a pair together.
template <bool Spans = false, bool Tree = false, class R>
NNPOOL_INLINE typename R::Acc add_four(NanWatch<R>& watch, typename R::Acc acc, const typename R::Element* from,
                                       Offset step) {
  const auto load = [](const typename R::Element* first) NNPOOL_ALWAYS_INLINE {
    if constexpr (Spans) {
      return R::load_span(first);
    } else {
      return R::load(first);
    }
  };
  if constexpr (R::has_take && !Tree) {
    return R::combine(R::take(R::take(R::take(load(from), from + step), from + 2 * step), from + 3 * step), acc);
  } else {
    const typename R::Acc v[] = {load(from), load(from + step), load(from + 2 * step), load(from + 3 * step)};
    return R::combine(acc, reduce_loaded<4>(watch, v));
  }
}

/// The same for the loads at `offset` from each of four places.
template <class R>
NNPOOL_INLINE typename R::Acc add_four_at(NanWatch<R>& watch, typename R::Acc acc,
                                          const typename R::Element* const* places, Offset offset) {
  if constexpr (R::has_take) {
    typename R::Acc sum = R::load(places[0] + offset);
    NNPOOL_UNROLL
    for (int i = 1; i < 4; ++i) sum = R::take(sum, places[i] + offset);
    return R::combine(sum, acc);
  } else {
    const typename R::Acc v[] = {R::load(places[0] + offset), R::load(places[1] + offset), R::load(places[2] + offset),
                                 R::load(places[3] + offset)};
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
