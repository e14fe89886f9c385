// Seeded input values. A seed gives the same values on every platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

#include "nnpool/testing/element_type.hpp"

namespace nnpool::testing {

// The standard's distributions differ between implementations; its engines do not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_()); }

  // Both ends are included, and less than 2^32 apart.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() * static_cast<std::uint64_t>(high - low + 1) >> 32);
  }

  bool one_in(std::int64_t count) { return between(1, count) == 1; }

  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[static_cast<std::size_t>(between(0, static_cast<std::int64_t>(values.size()) - 1))];
  }

 private:
  std::mt19937_64 engine_;
};

enum class Data {
  mixed,      // floats of either sign, from 2^-4 to 16; integers from the whole type
  unit,       // floats in [0, 1); integers from the whole type
  negative,   // the lower half of `mixed`, so that a zero from padding or a spare lane would win a max
  ties,       // a few values, both zeros among them, so that maxima repeat and averages fall on halves
  zeros,      // floats nearly all -0, and the rest +0; integers 0
  lowest,     // nearly all the least integer or -infinity
  highest,    // nearly all the greatest integer, or a float with every bit of its significand set
  extremes,   // the ends of an integer type; floats of any finite size
  subnormal,  // floats that are subnormal or just above; integers near zero
  special,    // `mixed`, with NaNs of any payload and infinities here and there
};

// Gives bit patterns, in the low bytes of the result.
class DataSource {
 public:
  DataSource(const ElementType& type, Data data, Random& random)
      : type_(type), data_(data), random_(random), rarity_(random.pick({4, 30, 300, 3000})), centre_(random.bits()) {}

  std::uint32_t next() { return type_.is_float() ? next_float() : static_cast<std::uint32_t>(next_integer()); }

 private:
  std::int64_t next_integer() {
    const auto low = static_cast<std::int64_t>(type_.lowest);
    const auto high = static_cast<std::int64_t>(type_.highest);
    switch (data_) {
      case Data::negative:
        return random_.between(low, low + (high - low) / 2);
      case Data::ties:
        return centre_ + random_.between(0, 2);
      case Data::zeros:
        return 0;
      case Data::lowest:
        return random_.one_in(rarity_) ? low + 1 : low;
      case Data::highest:
        return random_.one_in(rarity_) ? high - 1 : high;
      case Data::extremes:
        return random_.pick({low, high});
      case Data::subnormal:
        return random_.between(low == 0 ? 0 : -3, 3);
      default:
        return random_.between(low, high);
    }
  }

  std::uint32_t next_float() {
    const std::int64_t bias = 1 - type_.min_exponent;
    const std::int64_t non_finite = 2 * bias + 1;
    const std::uint32_t fraction = random_.bits();
    const bool negative = data_ == Data::negative || fraction >> 31 != 0;
    switch (data_) {
      case Data::unit:
        return unit_float(bias);
      case Data::ties:
        return compose(negative || (centre_ % 2 == 0), random_.pick<std::int64_t>({0, 0, bias, bias + 1}), 0) ^
               compose(fraction % 8 == 0, 0, 0);
      case Data::zeros:
        return compose(!random_.one_in(rarity_), 0, 0);
      case Data::lowest:
        return compose(true, random_.one_in(rarity_) ? bias : non_finite, 0);
      case Data::highest:
        return compose(false, bias, random_.one_in(rarity_) ? fraction : ~0U);
      case Data::extremes:
        return compose(negative, random_.between(0, centre_ % 2 == 0 ? non_finite - 1 : bias * 3 / 2 - 4), fraction);
      case Data::subnormal:
        return compose(negative, random_.between(0, 1), fraction >> (fraction % 16));
      default:
        if (data_ == Data::special && random_.one_in(rarity_)) {
          return compose(negative, non_finite, random_.pick({0U, 0U, 1U, fraction}));
        }
        return compose(negative, random_.between(bias - 4, bias + 3), fraction);
    }
  }

  // Each binade is half as likely as the one above it, so that the values are uniform.
  std::uint32_t unit_float(std::int64_t bias) {
    std::int64_t exponent = bias - 1;
    while (exponent > 0 && random_.one_in(2)) --exponent;
    return compose(false, exponent, random_.bits());
  }

  std::uint32_t compose(bool negative, std::int64_t biased_exponent, std::uint32_t fraction) const {
    const std::uint32_t binade = 1U << (type_.precision - 1);
    const std::uint32_t sign = negative ? 1U << (8 * type_.bytes - 1) : 0;
    return sign | static_cast<std::uint32_t>(biased_exponent) * binade | (fraction & (binade - 1));
  }

  ElementType type_;
  Data data_;
  Random& random_;
  std::int64_t rarity_;
  std::uint32_t centre_;
};

}  // namespace nnpool::testing
