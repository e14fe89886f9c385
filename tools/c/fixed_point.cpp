#include <nnpool/nnpool.h>

#include <nnpool/fixed_point.hpp>
#include <type_traits>

#include "values.hpp"

using namespace nnpool;
using namespace nnpool::c;

namespace {

template <class T, class Function>
Status call_typed(const void* a, const void* b, void* output, Function function) noexcept {
  if (!is_aligned<T>(a) || !is_aligned<T>(b) || !is_aligned<T>(output)) {
    return invalid("input or output: the pointer is not aligned for its type");
  }
  return function(static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(output));
}

/// Returns function(a, b, output), with the pointers cast to `type`. Those that a call does not have are null.
template <class Function>
nnpool_status with_arrays(nnpool_type type, const void* a, const void* b, void* output, Function function) noexcept {
  if constexpr (NNPOOL_C_HAS_FIXED_POINT) {
    if (type == NNPOOL_TYPE_S8) return to_c(call_typed<std::int8_t>(a, b, output, function));
    if (type == NNPOOL_TYPE_S16) return to_c(call_typed<std::int16_t>(a, b, output, function));
    return to_c(invalid("type: the fixed-point types are s8 and s16"));
  } else {
    return to_c(unsupported("fixed point: this build leaves it out; add fixed to NNPOOL_TYPES"));
  }
}

}  // namespace

nnpool_status nnpool_fixed_exp(nnpool_type type, const void* input, void* output, size_t count, int fractional_bits,
                               nnpool_isa isa) {
  return with_arrays(type, input, nullptr, output, [=](auto* from, auto* /*unused*/, auto* to) {
    return fixed::exp(from, to, count, fractional_bits, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_log(nnpool_type type, const void* input, void* output, size_t count, int fractional_bits,
                               nnpool_isa isa) {
  return with_arrays(type, input, nullptr, output, [=](auto* from, auto* /*unused*/, auto* to) {
    return fixed::log(from, to, count, fractional_bits, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_reciprocal(nnpool_type type, const void* input, void* output, size_t count,
                                      int fractional_bits, nnpool_isa isa) {
  return with_arrays(type, input, nullptr, output, [=](auto* from, auto* /*unused*/, auto* to) {
    return fixed::reciprocal(from, to, count, fractional_bits, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_inv_sqrt(nnpool_type type, const void* input, void* output, size_t count,
                                    int fractional_bits, nnpool_isa isa) {
  return with_arrays(type, input, nullptr, output, [=](auto* from, auto* /*unused*/, auto* to) {
    return fixed::inv_sqrt(from, to, count, fractional_bits, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_from_float(nnpool_type type, const float* input, void* output, size_t count,
                                      int fractional_bits, nnpool_isa isa) {
  return with_arrays(type, nullptr, nullptr, output, [=](auto* /*unused*/, auto* /*unused*/, auto* to) {
    return fixed::from_float(input, to, count, fractional_bits, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_to_float(nnpool_type type, const void* input, float* output, size_t count,
                                    int fractional_bits, nnpool_isa isa) {
  return with_arrays(type, input, nullptr, nullptr, [=](auto* from, auto* /*unused*/, auto* /*unused*/) {
    return fixed::to_float(from, output, count, fractional_bits, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_add(nnpool_type type, const void* a, const void* b, void* output, size_t count,
                               nnpool_isa isa) {
  return with_arrays(type, a, b, output, [=](auto* first, auto* second, auto* to) {
    return fixed::add(first, second, to, count, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_multiply(nnpool_type type, const void* a, const void* b, void* output, size_t count,
                                    int fractional_bits, nnpool_isa isa) {
  return with_arrays(type, a, b, output, [=](auto* first, auto* second, auto* to) {
    return fixed::multiply(first, second, to, count, fractional_bits, isa_from_c(isa));
  });
}

nnpool_status nnpool_fixed_quantization(nnpool_type type, int fractional_bits, nnpool_quantization* quantization) {
  if (quantization == nullptr) return to_c(invalid("quantization: the pointer is null"));
  return with_arrays(type, nullptr, nullptr, nullptr, [=](auto* /*unused*/, auto* /*unused*/, auto* element) {
    const auto format = fixed::quantization<std::remove_pointer_t<decltype(element)>>(fractional_bits);
    if (format) *quantization = {format->scale, format->zero_point};
    return Status(format.status());
  });
}
