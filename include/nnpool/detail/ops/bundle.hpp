// A few vectors that are passed about as one value, and stay in registers.
#pragma once

#include "nnpool/detail/base/numbers.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class V, int Count>
struct Bundle {
  static_assert(Count == 1 || Count == 2 || Count == 4);
  Array<V, Count> part;

  Bundle() = default;
  NNPOOL_INLINE explicit Bundle(V only) : part{only} { static_assert(Count == 1); }
  NNPOOL_INLINE Bundle(V first, V second) : part{first, second} { static_assert(Count == 2); }
  // Copies go part by part. g++ 12 copies a whole array through memory, in halves that stall the loads after them.
  // With a loop it still leaves dead stores to the stack on Arm.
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
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
