// How accumulators wait in the general kernel's tile.
#pragma once

#include <type_traits>

#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// One register of an accumulator.
template <class Acc, bool IsPair>
struct RegisterOf {
  using Type = Acc;
};
template <class Acc>
struct RegisterOf<Acc, true> {
  using Type = decltype(Acc::first);
};

/// A single lane is kept as it is, whatever it holds.
template <class Register, Offset Lanes>
struct TileLaneOf {
  using Type = simd::LaneOf<Register>;
};
template <class Register>
struct TileLaneOf<Register, 1> {
  using Type = Register;
};

/// A reducer that reads partial results of `R` from a tile, where `R` reads cells from a tensor. The lanes of an
/// accumulator lie in order, so a load may start at any lane. An accumulator of two registers has its second half a
/// tile further on, in the same order.
template <class R>
struct Partials : R {
  using Acc = typename R::Acc;
  static constexpr bool is_pair = R::registers == 2;
  using Register = typename RegisterOf<Acc, is_pair>::Type;
  using Lane = typename TileLaneOf<Register, R::lanes>::Type;
  using Element = Lane;
  static constexpr Offset tile_bytes = general_tile_bytes / R::registers;
  static constexpr Offset second_part = tile_bytes / Offset{sizeof(Lane)};
  static constexpr bool loses_nan = false;
  static constexpr bool slow_load = false;
  static constexpr bool uses_positions = false;

  NNPOOL_INLINE explicit Partials(const Problem& p) : R(make_reducer<R>(p)) {}

  NNPOOL_INLINE static Acc load(const Lane* from) {
    if constexpr (R::lanes == 1) {
      return *from;
    } else if constexpr (is_pair) {
      return {simd::load<Register>(from), simd::load<Register>(from + second_part)};
    } else {
      return simd::load<Register>(from);
    }
  }

  NNPOOL_INLINE static void put(Lane* to, const Acc& acc) {
    if constexpr (R::lanes == 1) {
      *to = acc;
    } else if constexpr (is_pair) {
      simd::store(to, acc.first);
      simd::store(to + second_part, acc.second);
    } else {
      simd::store(to, acc);
    }
  }
};

/// Reducers that accumulate alike share this type, and so the loops that work within the tile.
template <class R>
using PartialsOf = Partials<typename R::Accumulation>;

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
