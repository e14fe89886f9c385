// What a kernel is. It is a struct, templated on a reducer (ops/reducer.hpp), with these static members:
//
//   name            A Name.
//   suits(p)        Whether it takes the problem's shape. The problem is valid and not empty.
//   run(p, job)     A KernelFunction.
//
// It also has the members of Divisible, which it may hide with its own.
#pragma once

#include "nnpool/detail/kernels/common/name.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"
#include "nnpool/detail/ops/combine.hpp"
#include "nnpool/detail/ops/divisor.hpp"
#include "nnpool/detail/ops/float_budget.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// What holds for a kernel unless it says otherwise.
struct Divisible {
  /// Whether its twin should replace a narrower kernel of another family, unless an earlier twin does.
  static bool rivals(const Problem&, std::uint32_t /*family*/) { return false; }
  /// Whether it beats the general kernel on a problem that it suits.
  static bool pays(const Problem&) { return true; }
  /// Whether it beats its twin of half the width. Only a table of twins asks, and it asks before suits().
  static bool gains_by_width(const Problem&) { return true; }
  /// How finely its work may be divided. Kernel explains this.
  static Granules granules(const Problem&, Notes&) noexcept { return finest_granules(); }
};

#ifdef NNPOOL_VECTOR_ISA
static_assert(simd::vector_bytes <= widest_vector_bytes && simd::vector_bytes <= channel_granule_bytes);

/// How much code an element type is worth on this instruction set. Each kernel is compiled again for each type and
/// set, so the less used ones go without the kernels and the unrolled loops that gain least for their size. Their
/// layers fall to the next kernel that suits them.
enum class Tier {
  least,  ///< A 16-bit type on a set that most CPUs have a successor to.
  basic,  ///< A 16-bit type on any other set.
  broad,  ///< Any other type on a set with a successor. It lacks only the shortcuts that save a little overhead.
  full,
};

template <class T>
inline constexpr Tier tier = sizeof(T) == 2 ? (simd::Native::is_fallback ? Tier::least : Tier::basic)
                                            : (simd::Native::is_fallback ? Tier::broad : Tier::full);
#endif

/// The lanes in which a kernel's pays() counts vectors. The general kernel sums floats one register at a time.
template <class R>
inline constexpr Offset general_lanes = R::inexact ? R::lanes / R::registers : R::lanes;

/// `pointer`, hidden from the optimiser. In a loop, what is loaded at offsets from it then takes an indexed address.
/// Left to itself the compiler keeps a moving pointer for each offset, and runs out of registers.
template <class T>
NNPOOL_INLINE T* as_base(T* pointer) {
  return builtin::opaque(pointer);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
