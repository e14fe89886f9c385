// A few accumulators that a kernel treats as one.
#pragma once

#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R, int Count>
struct Bundle {
  static_assert(Count == 1 || Count == 2 || Count == 4);
  Array<typename R::Acc, Count> part;

  // Part by part: g++ copies a whole array through memory, in halves that stall the loads after them. With a
  // loop it still leaves dead stores to the stack on Arm.
  Bundle() = default;
  template <class... Rest>
  NNPOOL_INLINE explicit Bundle(typename R::Acc first, Rest... rest) : part{first, rest...} {}
  NNPOOL_INLINE Bundle(const Bundle& other) { *this = other; }
  NNPOOL_INLINE Bundle& operator=(const Bundle& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    part[0] = other.part[0];
    if constexpr (Count > 1) part[1] = other.part[1];
    if constexpr (Count > 2) {
      part[2] = other.part[2];
      part[3] = other.part[3];
    }
    return *this;
  }

  NNPOOL_INLINE static Bundle identity() {
    Bundle all;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) all.part[i] = R::identity();
    return all;
  }
  NNPOOL_INLINE static Bundle combine(Bundle a, const Bundle& b) {
    a.part[0] = R::combine(a.part[0], b.part[0]);
    if constexpr (Count > 1) a.part[1] = R::combine(a.part[1], b.part[1]);
    if constexpr (Count > 2) {
      a.part[2] = R::combine(a.part[2], b.part[2]);
      a.part[3] = R::combine(a.part[3], b.part[3]);
    }
    return a;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
