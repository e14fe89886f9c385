// A few accumulators that a kernel treats as one.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R, int Count>
struct Bundle {
  Array<typename R::Acc, Count> part;

  // Part by part: g++ copies a whole array through memory, in halves that stall the loads after them.
  Bundle() = default;
  template <class... Rest>
  NNPOOL_INLINE explicit Bundle(typename R::Acc first, Rest... rest) : part{first, rest...} {}
  NNPOOL_INLINE Bundle(const Bundle& other) { *this = other; }
  NNPOOL_INLINE Bundle& operator=(const Bundle& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) part[i] = other.part[i];
    return *this;
  }

  NNPOOL_INLINE static Bundle identity() {
    Bundle all;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) all.part[i] = R::identity();
    return all;
  }
  NNPOOL_INLINE static Bundle combine(Bundle a, const Bundle& b) {
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) a.part[i] = R::combine(a.part[i], b.part[i]);
    return a;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
