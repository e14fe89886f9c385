// A default for every operation on floats and 32-bit lanes, so that a new back end is right before it is fast.
// generic_bytes.hpp has those on narrower lanes, and simd.hpp states what each means.
//
// The defaults are templates, declared after the back end, so any overload of its own is the better match. Most go lane
// by lane through memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/simd/backends/scalar.hpp"
#include "nnpool/detail/simd/select.hpp"

#ifdef NNPOOL_VECTOR_ISA
// clang-format off
#include NNPOOL_QUOTE(nnpool/detail/simd/backends/NNPOOL_VECTOR_ISA.hpp)
// clang-format on
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

template <class V>
using LaneOf = typename V::value_type;
template <class V>
inline constexpr std::ptrdiff_t lanes = static_cast<std::ptrdiff_t>(V::size);

/// The vector of std::int32_t that has as many lanes as V.
#ifdef NNPOOL_VECTOR_ISA
template <class V>
using IntsLike = std::conditional_t<V::size == 1, SingleInt, I32>;
#else
template <class V>
using IntsLike = SingleInt;
#endif

/// A vector's lanes, in memory.
template <class V>
struct Spilled {
  LaneOf<V> lanes[V::size];

  explicit Spilled(V v) { v.store_unaligned(lanes); }
  LaneOf<V> operator[](std::size_t i) const { return lanes[i]; }
};

/// The vector whose lane i is lane(i), converted to the lane type.
template <class V, class Function>
V from_lanes(const Function& lane) {
  LaneOf<V> parts[V::size];
  for (std::size_t i = 0; i < V::size; ++i) parts[i] = static_cast<LaneOf<V>>(lane(i));
  return V::load_unaligned(parts);
}

/// Applies an operation of the scalar back end to each lane of one vector, or of two.
template <class Result, class V, class Function>
Result by_lane(V a, V b, const Function& operation) {
  using One = Single<LaneOf<V>>;
  const Spilled<V> left(a);
  const Spilled<V> right(b);
  return from_lanes<Result>([&](std::size_t i) { return operation(One(left[i]), One(right[i])).value; });
}
template <class Result, class V, class Function>
Result by_lane(V v, const Function& operation) {
  return by_lane<Result>(v, v, [&](auto x, auto) { return operation(x); });
}

// Loads and stores of integers.

template <class T, class V>
void widen(const T* from, V& to) {
  static_assert(std::is_integral_v<T> && std::is_integral_v<LaneOf<V>> && sizeof(T) < sizeof(LaneOf<V>));
  to = from_lanes<V>([&](std::size_t i) {
    SingleInt lane;
    widen(from + i, lane);
    return lane.value;
  });
}

template <class T, class V>
void narrow(T* to, V v) {
  static_assert(std::is_integral_v<T> && std::is_integral_v<LaneOf<V>> && sizeof(T) < sizeof(LaneOf<V>));
  const Spilled<V> from(v);
  for (std::size_t i = 0; i < V::size; ++i) narrow(to + i, SingleInt(from[i]));
}

// Integers.

template <int Bits, class V>
V shift_left(V v) {
  return by_lane<V>(v, [](SingleInt x) { return shift_left<Bits>(x); });
}
template <int Bits, class V>
V shift_right(V v) {
  return by_lane<V>(v, [](SingleInt x) { return shift_right<Bits>(x); });
}
template <class V>
V shift_right_unsigned(V v, int bits) {
  return by_lane<V>(v, [&](SingleInt x) { return shift_right_unsigned(x, bits); });
}
template <class V>
V multiply_low(V a, V b) {
  return by_lane<V>(a, b, [](SingleInt x, SingleInt y) { return multiply_low(x, y); });
}
template <class V>
V multiply_q31(V v, std::int32_t multiplier) {
  return by_lane<V>(v, [&](SingleInt x) { return multiply_q31(x, multiplier); });
}
template <class V>
bool any(V mask) {
  for (const LaneOf<V> lane : Spilled<V>(mask).lanes) {
    if (lane != 0) return true;
  }
  return false;
}
template <class V>
NNPOOL_INLINE void widen_to_top(const std::int16_t* from, V& to) {
  widen(from, to);
  to = shift_left<16>(to);
}
template <class V>
NNPOOL_INLINE void narrow_from_top(std::int16_t* to, V v) {
  narrow(to, shift_right<16>(v));
}

/// This calls xsimd's sadd, which is found through the arguments.
template <class V>
NNPOOL_INLINE V add_saturated(V a, V b) {
  return sadd(a, b);
}

// Floats.

template <class V>
IntsLike<V> unordered(V a, V b) {
  return by_lane<IntsLike<V>>(a, b, [](SingleFloat x, SingleFloat y) { return unordered(x, y); });
}
template <class V>
V divide(V a, V b) {
  return by_lane<V>(a, b, [](SingleFloat x, SingleFloat y) { return divide(x, y); });
}
template <class V>
V square_root(V v) {
  return by_lane<V>(v, [](SingleFloat x) { return square_root(x); });
}
template <class V>
V rounded(V v) {
  return by_lane<V>(v, [](SingleFloat x) { return rounded(x); });
}
template <class V>
IntsLike<V> nearest_int(V v) {
  return by_lane<IntsLike<V>>(v, [](SingleFloat x) { return nearest_int(x); });
}
template <class V>
NNPOOL_INLINE V lower_to(V v, V ceiling) {
  return simd::select(greater(V(0.0F), ceiling), ceiling, v);
}
template <class V>
NNPOOL_INLINE V add_in_order(V a, V b) {
  return a + b;
}
template <class V>
NNPOOL_INLINE V add_loaded(V a, const float* b) {
  return a + V::load_unaligned(b);
}
template <class V>
NNPOOL_INLINE V add_beside_conversions(V a, V b) {
  return add_in_order(a, b);
}
template <class V>
NNPOOL_INLINE V multiply_add(V a, V b, V c) {
  return a * b + c;
}

template <class V>
NNPOOL_INLINE V magnitude(V v) {
  if constexpr (std::is_same_v<LaneOf<V>, float>) {
    return reinterpret<V>(reinterpret<IntsLike<V>>(v) & IntsLike<V>(INT32_MAX));
  } else {
    const V sign = shift_right<31>(v);
    return (v ^ sign) - sign;
  }
}

template <class Wide, class V>
NNPOOL_INLINE void add_widened(Wide* totals, V v) {
  LaneOf<V> parts[V::size];
  v.store_unaligned(parts);
  for (std::size_t i = 0; i < V::size; ++i) totals[i] += static_cast<Wide>(parts[i]);
}

template <class V>
NNPOOL_INLINE void load_rounded(const double* from, V& to) {
  float parts[V::size];
  for (std::size_t i = 0; i < V::size; ++i) parts[i] = static_cast<float>(from[i]);
  to = V::load_unaligned(parts);
}

// Hints.

template <class V>
NNPOOL_INLINE V computed_here(V v) {
  return v;
}
template <class = void>
NNPOOL_INLINE void release_registers() {}
template <class = void>
NNPOOL_INLINE void prepare_store(std::uintptr_t) {}

/// These plain loads also serve SSE2, which has no byte shuffle, and ARMv7, whose shuffle reaches only 32 bytes.
template <class Simd>
struct ByteLookUp {
  static constexpr std::size_t width = 8;
  const std::int8_t* entries;

  NNPOOL_INLINE explicit ByteLookUp(const std::int8_t* table) : entries(table) {}

  NNPOOL_INLINE void run(const std::int8_t* from, std::int8_t* to) const {
    NNPOOL_UNROLL
    for (std::size_t i = 0; i < width; ++i) to[i] = entries[static_cast<std::uint8_t>(from[i])];
  }
};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
