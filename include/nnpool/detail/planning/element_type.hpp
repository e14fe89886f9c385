// What planning needs to know of an element type, as a value, so that it is compiled once for all of them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/float16.hpp"

namespace nnpool::detail {

struct ElementType {
  std::int32_t bytes;
  bool integer;
  /// The range of an integer type.
  std::int32_t lowest, greatest;
  /// Whether the layer's output is float32, though this type is not.
  bool to_float = false;
};

inline namespace NNPOOL_FLAGS {

template <class T>
constexpr ElementType element_of() noexcept {
  if constexpr (std::is_same_v<T, std::int8_t>) {
    return {1, true, INT8_MIN, INT8_MAX};
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return {1, true, 0, UINT8_MAX};
  } else if constexpr (std::is_same_v<T, std::int16_t>) {
    return {2, true, INT16_MIN, INT16_MAX};
  } else {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, float16> || std::is_same_v<T, bfloat16>,
                  "nnpool's element types are float, float16, bfloat16, std::int8_t, std::uint8_t and std::int16_t");
    return {sizeof(T), false, 0, 0};
  }
}

template <class In, class Out>
constexpr ElementType element_pair() noexcept {
  static_assert(std::is_same_v<Out, In> || std::is_same_v<Out, float>,
                "nnpool's output type must be the input's type, or float");
  ElementType type = element_of<In>();
  type.to_float = !std::is_same_v<Out, In>;
  return type;
}

constexpr ElementType output_of(const ElementType& type) noexcept { return type.to_float ? element_of<float>() : type; }

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
