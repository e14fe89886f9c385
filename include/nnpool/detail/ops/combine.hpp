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

/// Combines `acc` with the loads, or the spans, at place(0) to place(3). A float addition takes one operand from
/// memory, so a chain of them is shorter than a tree. Where loads go in pairs, ask for the `Tree`, which keeps a pair
/// together.
template <bool Spans, bool Tree, class R, class Place>
NNPOOL_INLINE typename R::Acc add_places(NanWatch<R>& watch, typename R::Acc acc, const Place& place) {
  const auto load = [&](int i) NNPOOL_ALWAYS_INLINE {
    if constexpr (Spans) {
      return R::load_span(place(i));
    } else {
      return R::load(place(i));
    }
  };
  if constexpr (R::has_take && !Tree) {
    return R::combine(R::take(R::take(R::take(load(0), place(1)), place(2)), place(3)), acc);
  } else {
    const typename R::Acc v[] = {load(0), load(1), load(2), load(3)};
    return R::combine(acc, reduce_loaded<4>(watch, v));
  }
}

/// The same for four loads `step` apart.
template <bool Spans = false, bool Tree = false, class R>
NNPOOL_INLINE typename R::Acc add_four(NanWatch<R>& watch, typename R::Acc acc, const typename R::Element* from,
                                       Offset step) {
  return add_places<Spans, Tree>(watch, acc, [&](int i) NNPOOL_ALWAYS_INLINE { return from + i * step; });
}

/// The same for the loads at `offset` from each of four places.
template <class R>
NNPOOL_INLINE typename R::Acc add_four_at(NanWatch<R>& watch, typename R::Acc acc,
                                          const typename R::Element* const* places, Offset offset) {
  return add_places<false, false>(watch, acc, [&](int i) NNPOOL_ALWAYS_INLINE { return places[i] + offset; });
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
