// One back end's simd layer and divisions, as functions over arrays, so that tests built for any CPU can call them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/float16.hpp"
#include "nnpool/isa.hpp"

namespace nnpool::test {

/// Every count is a multiple of this.
inline constexpr std::size_t probe_granule = 64;

template <class From, class To>
using Map = void (*)(const From* from, To* to, std::size_t count);

/// Finishes sums of `cells` stored values with the given divisor. `by_lane` passes the counts as a border does.
template <class T>
using Division = void (*)(const detail::Arithmetic&, std::int32_t cells, std::int32_t divisor, bool by_lane,
                          const std::int32_t* sums, T* outputs, std::size_t count);

/// Null where the back end or the type has no such division.
template <class T>
struct Divisions {
  Division<T> wide, words, small;
  /// The means of four rows of `count` cells.
  void (*four)(const detail::Arithmetic&, const T* cells, T* means, std::size_t count);
};

/// Operations on one vector of `Lane`. Null for the scalar back end.
template <class Lane>
struct Shuffles {
  /// Lane i becomes the wrapping sum of vector i.
  void (*fold)(const Lane* vectors, Lane* to);
  void (*evens)(const Lane* two_vectors, Lane* to);
  void (*odds)(const Lane* two_vectors, Lane* to);
  void (*shift_out)(const Lane* from, Lane* to);
  void (*shift_in)(const Lane* two_vectors, Lane* to);
  void (*pick)(const Lane* from, std::ptrdiff_t group, std::ptrdiff_t stride, std::ptrdiff_t count, Lane* to);
  void (*mask)(std::ptrdiff_t begin, std::ptrdiff_t end, Lane* to);
  /// The first `count` lanes to a whole vector, and a whole vector to its first `count` lanes.
  void (*load_first)(const Lane* from, std::ptrdiff_t count, Lane* to);
  void (*store_first)(const Lane* from, std::ptrdiff_t count, Lane* to);
};

/// Applies one operation to the vectors at `a` and `b`, and stores the result at `to`.
using Operation = void (*)(const void* a, const void* b, void* to);

/// The operations of a vector back end that the other members of Probe do not reach. Null for the scalar back end.
struct Operations {
  Operation widen_u8_to_16, widen_s8_to_16, widen_u8_to_32, widen_s8_to_32, widen_s16_to_32;
  Operation narrow_16_to_u8, narrow_16_to_s8, narrow_32_to_u8, narrow_32_to_s8, narrow_32_to_s16;
  Operation shift_left_5, shift_right_5, shift_right_unsigned_5, multiply_low, multiply_words, multiply_high_unsigned;
  Operation max, min, lower_to, divide, square_root, multiply_add, unordered, any, add_widened;
  Operation average_up, add_saturated, excess_unsigned, high_bytes, add_unsigned_pairs, add_signed_pairs,
      add_neighbours;
  Operation partial_sums_of_bytes, partial_sums_of_words, halve_sum_of_bytes;
  /// Loads blocks 32 bytes apart, and stores them 24 apart.
  Operation move_blocks;
  /// Looks up a vector of bytes in the table at `b`.
  Operation look_up;
};

struct Probe {
  const char* name;
  Isa isa;
  std::size_t vector_bytes;
  Map<float16, float> widen_f16;
  Map<bfloat16, float> widen_bf16;
  Map<float, float16> narrow_f16;
  Map<float, bfloat16> narrow_bf16;
  Map<float, std::int32_t> nearest_int;
  void (*multiply_q31)(const std::int32_t* from, std::int32_t multiplier, std::int32_t* to, std::size_t count);
  Divisions<std::int8_t> s8;
  Divisions<std::uint8_t> u8;
  Divisions<std::int16_t> s16;
  Shuffles<std::int8_t> lanes8;
  Shuffles<std::int16_t> lanes16;
  Shuffles<std::int32_t> lanes32;
  Operations operations;
};

std::vector<const Probe*> available_probes();

}  // namespace nnpool::test
