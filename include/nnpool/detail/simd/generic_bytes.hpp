// The defaults of the operations on bytes and 16-bit words, which only a vector back end has. generic.hpp says how a
// back end replaces one.
//
// Two groups share an order of lanes, and are overloaded together or not at all: widen_bytes with narrow_bytes, and
// even_groups and odd_groups with restore_order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "nnpool/detail/simd/generic.hpp"

#ifdef NNPOOL_VECTOR_ISA
namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

// Arithmetic.

template <class V>
NNPOOL_INLINE V multiply_words(V a, V b) {
  return a * b;
}

template <class V>
V multiply_high_unsigned(V a, V b) {
  const Spilled<V> left(a);
  const Spilled<V> right(b);
  const auto word = [](std::int16_t lane) { return std::uint32_t{static_cast<std::uint16_t>(lane)}; };
  return from_lanes<V>([&](std::size_t i) { return word(left[i]) * word(right[i]) >> 16; });
}

template <class V>
NNPOOL_INLINE V excess_unsigned(V a, V b) {
  const V top_bit(INT16_MIN);
  return simd::max(a ^ top_bit, b ^ top_bit) - (b ^ top_bit);
}

template <class V>
V average_up(V a, V b) {
  const Spilled<V> left(a);
  const Spilled<V> right(b);
  return from_lanes<V>([&](std::size_t i) { return (left[i] + right[i] + 1) / 2; });
}

/// Lane i of the result is the sum of the lanes of v that share its bytes.
template <class Wide, class V>
Wide add_adjacent(V v) {
  constexpr std::size_t count = V::size / Wide::size;
  const Spilled<V> from(v);
  return from_lanes<Wide>([&](std::size_t i) {
    std::int32_t sum = 0;
    for (std::size_t k = 0; k < count; ++k) sum += from[i * count + k];
    return sum;
  });
}
template <class V>
I32 partial_sums(V v) {
  return add_adjacent<I32>(v);
}
template <class V>
I16 add_byte_pairs(V v, V mask) {
  return add_adjacent<I16>(V(v & mask));
}

template <class V>
V add_neighbours(V a, V b) {
  const Spilled<V> left(a);
  const Spilled<V> right(b);
  return from_lanes<V>([&](std::size_t i) {
    const Spilled<V>& from = i % 4 < 2 ? left : right;
    const std::size_t first = i / 4 * 4 + i % 2 * 2;
    return from[first] + from[first + 1];
  });
}

template <class V>
I16 high_bytes(V v) {
  const Spilled<V> from(v);
  return from_lanes<I16>([&](std::size_t i) { return from[2 * i + 1]; });
}

template <class V>
void widen_bytes(V v, I16& first, I16& second) {
  const Spilled<V> from(v);
  widen(from.lanes, first);
  widen(from.lanes + I16::size, second);
}
template <class V>
NNPOOL_INLINE void add_bytes(V a, V b, I16& first, I16& second) {
  I16 more[2];
  widen_bytes(a, first, second);
  widen_bytes(b, more[0], more[1]);
  first += more[0];
  second += more[1];
}
template <class V>
U8 narrow_bytes(V first, V second) {
  std::uint8_t bytes[U8::size];
  narrow(bytes, first);
  narrow(bytes + V::size, second);
  return U8::load_unaligned(bytes);
}

// Moving bytes.

template <class V>
NNPOOL_INLINE void load_first_bytes(const void* from, std::ptrdiff_t count, V& to) {
  std::uint8_t staged[V::size] = {};
  builtin::copy_bytes(staged, from, static_cast<std::size_t>(count));
  to = V::load_unaligned(staged);
}
template <class V>
NNPOOL_INLINE void store_first_bytes(void* to, std::ptrdiff_t count, V v) {
  std::uint8_t staged[V::size];
  v.store_unaligned(staged);
  builtin::copy_bytes(to, staged, static_cast<std::size_t>(count));
}

template <class V = U8>
NNPOOL_INLINE V load_blocks(const void* from, [[maybe_unused]] std::ptrdiff_t apart) {
  const auto* const bytes = static_cast<const std::uint8_t*>(from);
  if constexpr (V::size == 16) {
    return V::load_unaligned(bytes);
  } else {
    std::uint8_t joined[V::size];
    for (std::ptrdiff_t i = 0; i < lanes<V> / 16; ++i) builtin::copy_bytes(joined + 16 * i, bytes + i * apart, 16);
    return V::load_unaligned(joined);
  }
}
template <class V>
NNPOOL_INLINE void store_blocks(void* to, [[maybe_unused]] std::ptrdiff_t apart, V v) {
  auto* const bytes = static_cast<std::uint8_t*>(to);
  if constexpr (V::size == 16) {
    v.store_unaligned(bytes);
  } else {
    const Spilled<V> from(v);
    for (std::ptrdiff_t i = 0; i < lanes<V> / 16; ++i) builtin::copy_bytes(bytes + i * apart, from.lanes + 16 * i, 16);
  }
}

template <int Bytes, class V>
void interleave_bytes(V& a, V& b) {
  constexpr std::size_t group = Bytes;
  constexpr std::size_t block = group < 8 ? 16 : 2 * group;
  const Spilled<V> from[] = {Spilled<V>(a), Spilled<V>(b)};
  const auto zip_half_at = [&](std::size_t start) {
    return from_lanes<V>([&](std::size_t i) {
      const std::size_t place = i % block / group;
      return from[place % 2][i / block * block + start + place / 2 * group + i % group];
    });
  };
  a = zip_half_at(0);
  b = zip_half_at(block / 2);
}

/// Groups `first`, `first` + 2... of a and b laid end to end.
template <class V>
V alternate_groups(V a, V b, std::size_t group, std::size_t first) {
  const Spilled<V> from[] = {Spilled<V>(a), Spilled<V>(b)};
  return from_lanes<V>([&](std::size_t i) {
    const std::size_t source = (i / group * 2 + first) * group + i % group;
    return from[source / V::size][source % V::size];
  });
}
template <int Bytes, class V>
V even_groups(V a, V b) {
  return alternate_groups(a, b, Bytes, 0);
}
template <int Bytes, class V>
V odd_groups(V a, V b) {
  return alternate_groups(a, b, Bytes, 1);
}
template <int Bytes, class V>
NNPOOL_INLINE V restore_order(V v) {
  return v;
}

template <int Bytes, class V>
V shift_in_bytes(V a, V b) {
  const Spilled<V> before(a);
  const Spilled<V> from(b);
  return from_lanes<V>([&](std::size_t i) { return i < Bytes ? before[V::size - Bytes + i] : from[i - Bytes]; });
}
template <int Bytes, class V>
V shift_out_bytes(V v) {
  const Spilled<V> from(v);
  return from_lanes<V>([&](std::size_t i) { return from[(i + Bytes) % V::size]; });
}

template <int Bytes, class V>
struct LaneShuffle {
  std::uint8_t sources[V::size];

  void set(V bytes) { bytes.store_unaligned(sources); }
  V operator()(V v) const {
    const Spilled<V> from(v);
    return from_lanes<V>([&](std::size_t i) { return from[sources[i] % V::size]; });
  }
};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
#endif
