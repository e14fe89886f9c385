#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "nnpool/detail/base/compiler.hpp"

namespace nnpool {

/// A shape, or one number per spatial axis. Holds up to five values; a longer list keeps its first five, and is
/// refused by whatever validates it.
class Dims {
 public:
  static constexpr std::size_t capacity = 5;

  NNPOOL_TAGGED constexpr Dims() noexcept : values_{}, size_(0), overflowed_(false) {}
  NNPOOL_TAGGED constexpr Dims(std::initializer_list<std::int64_t> values) noexcept
      : Dims(values.begin(), values.size()) {}

  template <class Int>
  NNPOOL_TAGGED constexpr Dims(const Int* values, std::size_t count) noexcept
      : values_{},
        size_(static_cast<std::uint8_t>(count < capacity ? count : capacity)),
        overflowed_(count > capacity) {
    static_assert(std::is_integral_v<Int>, "Dims holds integers");
    for (std::size_t i = 0; i < size_; ++i) {
      const bool fits = std::is_signed_v<Int> || static_cast<std::uint64_t>(values[i]) <= INT64_MAX;
      values_[i] = fits ? static_cast<std::int64_t>(values[i]) : INT64_MAX;
    }
  }

  /// Any integers with data() and size(), such as a std::vector or a std::array.
  template <class Container, class = decltype(std::declval<const Container&>().size()),
            class Int = std::remove_pointer_t<decltype(std::declval<const Container&>().data())>,
            std::enable_if_t<std::is_integral_v<Int>, int> = 0>
  NNPOOL_TAGGED constexpr Dims(const Container& values) noexcept
      : Dims(values.data(), static_cast<std::size_t>(values.size())) {}

  NNPOOL_TAGGED constexpr std::size_t size() const noexcept { return size_; }
  /// Whether more than five values were given.
  NNPOOL_TAGGED constexpr bool overflowed() const noexcept { return overflowed_; }
  /// Value `i`, or 0 past the end.
  NNPOOL_TAGGED constexpr std::int64_t operator[](std::size_t i) const noexcept { return i < size_ ? values_[i] : 0; }
  NNPOOL_TAGGED constexpr const std::int64_t* begin() const noexcept { return values_; }
  NNPOOL_TAGGED constexpr const std::int64_t* end() const noexcept { return values_ + size_; }

  /// The product of the values, or INT64_MAX if that overflows. An empty list, as in a default Plan, has no elements.
  NNPOOL_TAGGED constexpr std::int64_t elements() const noexcept {
    std::int64_t product = size_ == 0 ? 0 : 1;
    for (const std::int64_t value : *this) {
      if (detail::builtin::multiply_overflows(product, value, product)) product = INT64_MAX;
    }
    return product;
  }

  NNPOOL_TAGGED constexpr bool operator==(const Dims& other) const noexcept {
    bool same = size_ == other.size_ && overflowed_ == other.overflowed_;
    for (std::size_t i = 0; i < size_; ++i) same = same && values_[i] == other.values_[i];
    return same;
  }
  NNPOOL_TAGGED constexpr bool operator!=(const Dims& other) const noexcept { return !(*this == other); }

 private:
  std::int64_t values_[capacity];
  std::uint8_t size_;
  bool overflowed_;
};

}  // namespace nnpool
