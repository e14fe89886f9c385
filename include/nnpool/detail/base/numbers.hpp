// Small helpers for numbers, offsets and arrays. Some have twins in the standard library, whose code the linker would
// share with files built under other flags.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/base/compiler.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Number>
NNPOOL_INLINE constexpr Number smaller(Number a, Number b) noexcept {
  return b < a ? b : a;
}
template <class Number>
NNPOOL_INLINE constexpr Number larger(Number a, Number b) noexcept {
  return a < b ? b : a;
}
template <class Number>
NNPOOL_INLINE constexpr Number bounded(Number value, Number low, Number high) noexcept {
  return smaller(larger(value, low), high);
}

/// Stands for "no limit" where a count of taps, rows or channels is wanted. No size exceeds it.
inline constexpr Offset unlimited = INT32_MAX;

/// The bytes that can be summed in 16 bits without overflow.
inline constexpr Offset most_bytes_in_word = 256;

/// The least multiple of `unit` that is at least `size`. `unit` must be a power of two.
NNPOOL_INLINE constexpr Offset round_up(Offset size, Offset unit) noexcept { return (size + unit - 1) & -unit; }

/// The size of the fewest near-equal pieces, none over `most`, that make up `size`. Both must be positive.
NNPOOL_INLINE constexpr Offset even_share(Offset size, Offset most) noexcept {
  return (size - 1) / ((size - 1) / most + 1) + 1;
}

/// Estimates are floats, so that no product of counts overflows.
template <class Count>
NNPOOL_INLINE constexpr float real(Count count) {
  return static_cast<float>(count);
}

/// Whether pieces of `size` cover `count` with little more waste than pieces of half that size do.
NNPOOL_INLINE bool fills_pieces(Offset count, Offset size) {
  return (count > size / 2 && count <= size) || count > size + size / 2;
}

NNPOOL_INLINE constexpr std::uint32_t common_factor(std::uint32_t a, std::uint32_t b) noexcept {
  while (b != 0) {
    const std::uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/// A C array sized by an Offset. std::array's members would be shared with other translation units.
template <class V, Offset Count>
using Array = V[static_cast<std::size_t>(Count)];

/// The pointer that lies `count` elements of `bytes` each further on.
NNPOOL_INLINE const void* advanced(const void* from, Offset count, Offset bytes) {
  return static_cast<const char*>(from) + count * bytes;
}
NNPOOL_INLINE void* advanced(void* from, Offset count, Offset bytes) {
  return static_cast<char*>(from) + count * bytes;
}

/// An address for simd::prefetch, which may lie outside the tensor.
template <class T>
NNPOOL_INLINE std::uintptr_t address_of(const T* from, Offset ahead) {
  return reinterpret_cast<std::uintptr_t>(from) + static_cast<std::uintptr_t>(ahead) * sizeof(T);
}

template <class T>
NNPOOL_INLINE void copy_elements(T* to, const T* from, Offset count) {
  builtin::copy_bytes(static_cast<void*>(to), from, static_cast<std::size_t>(count) * sizeof(T));
}

/// Copies from `Size` to 2 * `Size` bytes, as the first `Size` and the last.
template <Offset Size>
NNPOOL_INLINE void copy_ends(char* to, const char* from, Offset bytes) {
  builtin::copy_bytes(to, from, Size);
  builtin::copy_bytes(to + bytes - Size, from + bytes - Size, Size);
}

/// As copy_elements, without a call, for at least one element and fewer than `Bound`, which is a power of two.
template <Offset Bound, class T>
NNPOOL_INLINE void copy_few(T* to, const T* from, Offset count) {
  if constexpr (Bound > 1) {
    constexpr Offset bytes = sizeof(T);
    if (Bound > 2 && count < Bound / 2) return copy_few<Bound / 2>(to, from, count);
    copy_ends<Bound / 2 * bytes>(reinterpret_cast<char*>(to), reinterpret_cast<const char*>(from), count * bytes);
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
