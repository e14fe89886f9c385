// Arithmetic on arrays of Q-format numbers. T is std::int8_t with 0 to 7 fractional bits, or std::int16_t with 0 to
// 15, and a stored q means q / 2^fractional_bits. Inputs and outputs share the format.
//
// Every result is the true one, rounded to nearest with ties to even, then saturated. It has the same bits on every
// instruction set. An output may be the same array as an input of its own type, and may not otherwise overlap one.
// A call that is refused writes nothing. With a count of 0, the pointers may be null.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/qformat/calls.hpp"
#include "nnpool/isa.hpp"
#include "nnpool/status.hpp"

namespace nnpool::fixed {
inline namespace NNPOOL_FLAGS {

template <class T>
Status exp(const T* input, T* output, std::size_t count, int fractional_bits, Isa isa = best_isa()) noexcept {
  return detail::apply_fixed<detail::FixedFunction::exp>(input, output, count, fractional_bits, isa);
}

/// The natural logarithm. Zero or less gives the lowest value.
template <class T>
Status log(const T* input, T* output, std::size_t count, int fractional_bits, Isa isa = best_isa()) noexcept {
  return detail::apply_fixed<detail::FixedFunction::log>(input, output, count, fractional_bits, isa);
}

/// Zero gives the greatest value.
template <class T>
Status reciprocal(const T* input, T* output, std::size_t count, int fractional_bits, Isa isa = best_isa()) noexcept {
  return detail::apply_fixed<detail::FixedFunction::reciprocal>(input, output, count, fractional_bits, isa);
}

/// 1 / sqrt(x). Zero or less gives the greatest value.
template <class T>
Status inv_sqrt(const T* input, T* output, std::size_t count, int fractional_bits, Isa isa = best_isa()) noexcept {
  return detail::apply_fixed<detail::FixedFunction::inv_sqrt>(input, output, count, fractional_bits, isa);
}

/// NaN gives 0.
template <class T>
Status from_float(const float* input, T* output, std::size_t count, int fractional_bits,
                  Isa isa = best_isa()) noexcept {
  const auto kernels = detail::check_fixed_call<T>(fractional_bits, isa, count, output, input);
  if (kernels) (*kernels)->from_float(input, output, count, fractional_bits);
  return kernels.status();
}

template <class T>
Status to_float(const T* input, float* output, std::size_t count, int fractional_bits, Isa isa = best_isa()) noexcept {
  const auto kernels = detail::check_fixed_call<T>(fractional_bits, isa, count, output, input);
  if (kernels) (*kernels)->to_float(input, output, count, fractional_bits);
  return kernels.status();
}

/// The same in every format.
template <class T>
Status add(const T* a, const T* b, T* output, std::size_t count, Isa isa = best_isa()) noexcept {
  const auto kernels = detail::check_fixed_call<T>(0, isa, count, output, a, b);
  if (kernels) (*kernels)->add(a, b, output, count);
  return kernels.status();
}

template <class T>
Status multiply(const T* a, const T* b, T* output, std::size_t count, int fractional_bits,
                Isa isa = best_isa()) noexcept {
  const auto kernels = detail::check_fixed_call<T>(fractional_bits, isa, count, output, a, b);
  if (kernels) (*kernels)->multiply(a, b, output, count, fractional_bits);
  return kernels.status();
}

/// The format as Descriptor::quantization takes it, so that Q-format tensors pool through ordinary plans.
template <class T>
Result<Quantization> quantization(int fractional_bits) noexcept {
  const Status status = detail::check_fractional_bits<T>(fractional_bits);
  if (!status) return status;
  return Quantization{1.0F / static_cast<float>(1 << fractional_bits), 0};
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::fixed
