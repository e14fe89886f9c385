// Validates a fixed-point call, and finds its kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/dispatch/find_table.hpp"
#include "nnpool/detail/planning/refusals.hpp"
#include "nnpool/detail/qformat/entries.hpp"
#include "nnpool/detail/qformat/scalar.hpp"

#ifndef NNPOOL_DISPATCH
// clang-format off
#include "nnpool/detail/base/hide_macros.hpp"
#include "nnpool/detail/qformat/loops.hpp"
#include "nnpool/detail/base/restore_macros.hpp"
// clang-format on
#endif

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

template <class T>
constexpr Status check_fractional_bits(int bits) noexcept {
  static_assert(std::is_same_v<T, std::int8_t> || std::is_same_v<T, std::int16_t>,
                "nnpool's fixed-point types are std::int8_t and std::int16_t");
  if (bits >= 0 && bits < static_cast<int>(8 * sizeof(T))) return {};
  return invalid(sizeof(T) == 1 ? "fractional_bits: outside 0..7" : "fractional_bits: outside 0..15");
}

template <class In, class Out>
Status check_arrays(const In* input, const Out* output, std::size_t count) noexcept {
  if (count == 0) return {};
  if (input == nullptr) return invalid("input: the pointer is null");
  if (output == nullptr) return invalid("output: the pointer is null");
  if (count > PTRDIFF_MAX / larger(sizeof(In), sizeof(Out))) return too_large("count: an array's bytes overflow");
  const auto from = reinterpret_cast<std::uintptr_t>(input);
  const auto to = reinterpret_cast<std::uintptr_t>(output);
  const bool overlap = from < to ? to - from < count * sizeof(In) : from - to < count * sizeof(Out);
  const bool in_place = std::is_same_v<In, Out> && from == to;
  return overlap && !in_place ? invalid("output: overlaps an input without being the same array") : Status();
}

template <class T, class Out, class... In>
Result<const FixedEntries<T>*> check_fixed_call(int fractional_bits, Isa isa, std::size_t count, const Out* output,
                                                const In*... inputs) noexcept {
  const Status checks[] = {check_fractional_bits<T>(fractional_bits), check_arrays(inputs, output, count)...};
  for (const Status& status : checks) {
    if (!status) return status;
  }
  const FixedEntries<T>* entries = find_table<FixedPart<T>>(isa);
  if (entries == nullptr) return unsupported("isa: this CPU or build does not have that instruction set");
  return entries;
}

template <FixedFunction Function, class T>
Status apply_fixed(const T* input, T* output, std::size_t count, int fractional_bits, Isa isa) noexcept {
  const auto entries = check_fixed_call<T>(fractional_bits, isa, count, output, input);
  if (!entries) return entries.status();
  const FixedFunctions<T>& functions = (*entries)->functions;
  if constexpr (sizeof(T) == 1) {
    functions.look_up(q_format::byte_table<Function>.results[fractional_bits], input, output, count);
  } else {
    functions.by_function[static_cast<int>(Function)](input, output, count, fractional_bits);
  }
  return {};
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
