// The fixed-point entry points of one instruction set. Plain data. They take valid arguments only: `f` is the number
// of fractional bits, `count` may be 0, and an output either is an input or overlaps none.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nnpool::detail {

template <class T>
struct FixedFunctions;

/// 8-bit functions are look-ups. The caller brings the table, so that a program holds one copy of it at most.
template <>
struct FixedFunctions<std::int8_t> {
  /// `table` has 256 results, by the input's bit pattern.
  void (*look_up)(const std::int8_t* table, const std::int8_t* input, std::int8_t* output, std::size_t count) noexcept;
};

template <>
struct FixedFunctions<std::int16_t> {
  using Kernel = void (*)(const std::int16_t* input, std::int16_t* output, std::size_t count, int f) noexcept;
  Kernel by_function[4];  ///< In the order of FixedFunction.
};

template <class T>
struct FixedEntries {
  FixedFunctions<T> functions;
  void (*from_float)(const float* input, T* output, std::size_t count, int f) noexcept;
  void (*to_float)(const T* input, float* output, std::size_t count, int f) noexcept;
  void (*add)(const T* a, const T* b, T* output, std::size_t count) noexcept;
  void (*multiply)(const T* a, const T* b, T* output, std::size_t count, int f) noexcept;
};

/// See dispatch/parts.hpp.
template <class T>
struct FixedPart {
  using Table = FixedEntries<T>;
};

}  // namespace nnpool::detail
