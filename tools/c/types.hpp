// Turns an element type that is a run-time value into a template argument.
#pragma once

#include <nnpool/nnpool.h>

#include <cstdint>
#include <initializer_list>
#include <nnpool/float16.hpp>

#include "values.hpp"

namespace nnpool::c {

/// Whether NNPOOL_TYPES holds a type. The build defines NNPOOL_C_BUILT_TYPES as their enumerators.
constexpr bool is_built(nnpool_type type) noexcept {
  for (const nnpool_type built : std::initializer_list<nnpool_type>{NNPOOL_C_BUILT_TYPES}) {
    if (type == built) return true;
  }
  return false;
}

template <nnpool_type Type, class T, class Function>
Status call_if_built(Function function) noexcept {
  if constexpr (is_built(Type)) {
    return function(T{});
  } else {
    return unsupported("type: this build leaves it out; add it to NNPOOL_TYPES");
  }
}

/// Returns function(T{}) for the T that `type` names. `unknown` is the message if it names none.
template <class Function>
Status with_type(nnpool_type type, const char* unknown, Function function) noexcept {
  switch (type) {
    case NNPOOL_TYPE_F32:
      return call_if_built<NNPOOL_TYPE_F32, float>(function);
    case NNPOOL_TYPE_F16:
      return call_if_built<NNPOOL_TYPE_F16, float16>(function);
    case NNPOOL_TYPE_BF16:
      return call_if_built<NNPOOL_TYPE_BF16, bfloat16>(function);
    case NNPOOL_TYPE_S8:
      return call_if_built<NNPOOL_TYPE_S8, std::int8_t>(function);
    case NNPOOL_TYPE_U8:
      return call_if_built<NNPOOL_TYPE_U8, std::uint8_t>(function);
    case NNPOOL_TYPE_S16:
      return call_if_built<NNPOOL_TYPE_S16, std::int16_t>(function);
    default:
      return invalid(unknown);
  }
}

/// Returns function(In{}, Out{}) for a layer's pair of types.
template <class Function>
Status with_types(nnpool_type input, nnpool_type output, Function function) noexcept {
  return with_type(input, "input_type: not an NNPOOL_TYPE enumerator", [&](auto in) {
    if (output == 0 || output == input) return function(in, in);
    if (output == NNPOOL_TYPE_F32) return function(in, float{});
    return invalid("output_type: it must be the input's type, or f32");
  });
}

}  // namespace nnpool::c
