// Seeded random arguments for the CMSIS-NN calls.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "calls.hpp"

/// A xorshift generator, which costs an emulated core little.
class Random {
 public:
  explicit Random(std::uint32_t seed) : state_(seed * 0x9E3779B9U | 1U) {}

  std::uint32_t bits() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 17;
    return state_ ^= state_ << 5;
  }

  /// Both ends are included.
  std::int32_t between(std::int32_t low, std::int32_t high) {
    return low + static_cast<std::int32_t>(bits() % static_cast<std::uint32_t>(high - low + 1));
  }

  bool one_in(std::int32_t count) { return between(1, count) == 1; }

  std::int32_t pick(std::initializer_list<std::int32_t> values) { return values.begin()[bits() % values.size()]; }

 private:
  std::uint32_t state_;
};

inline constexpr std::uint32_t most_drawn_outputs = 4096;

/// A valid layer with at least one channel, for elements from -limit to limit - 1.
Arguments draw_layer(Random& random, std::int32_t limit);

/// Such a layer with a few fields set to values at or beyond their limits. If it is still valid, then it is small or
/// has no channels.
Arguments draw_hostile_layer(Random& random, std::int32_t limit, std::int32_t element_bytes);
