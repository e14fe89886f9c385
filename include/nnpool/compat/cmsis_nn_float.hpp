// CMSIS-NN's float pooling calls, and its buffer queries for particular cores. cmsis_nn.hpp includes this header, and
// what it says of the integer calls holds for these too.
//
// The results are nnpool's own: a max keeps a NaN, and an average of 16-bit floats is summed in float32.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/compat/cmsis_nn.hpp"
#include "nnpool/plan.hpp"

namespace nnpool {
namespace detail {
inline namespace NNPOOL_FLAGS {

template <Op op, class T, class Params, class Sizes>
cmsis_nn::ArmStatus cmsis_pool_floats(const Params* params, const Sizes* input_dims, const T* input,
                                      const Sizes* filter_dims, const Sizes* output_dims, T* output) noexcept {
  if (params == nullptr || input_dims == nullptr || filter_dims == nullptr || output_dims == nullptr ||
      input_dims->n < 1 || input == nullptr || output == nullptr || input == output) {
    return cmsis_nn::ArmStatus(cmsis_argument_error);
  }
  const auto bound = [](auto value) { return static_cast<double>(static_cast<float>(value)); };
  Descriptor descriptor(op, Layout::channels_last, {input_dims->n, input_dims->h, input_dims->w, input_dims->c});
  descriptor
      .window(Window({filter_dims->h, filter_dims->w})
                  .stride({params->stride.h, params->stride.w})
                  .padding({params->padding.h, params->padding.w}, {})
                  .output_size({output_dims->h, output_dims->w}))
      .clamp(bound(params->activation.min), bound(params->activation.max));
  return cmsis_nn::ArmStatus(pool_in_core<op>(descriptor, input, output) ? cmsis_success : cmsis_argument_error);
}

template <Op op, class Half, class Params, class Sizes>
cmsis_nn::ArmStatus cmsis_pool_halves(const Params* params, const Sizes* input_dims, const Half* input,
                                      const Sizes* filter_dims, const Sizes* output_dims, Half* output) noexcept {
  static_assert(sizeof(Half) == sizeof(float16) && !std::is_integral_v<Half> && !std::is_same_v<Half, bfloat16>,
                "the f16 calls take a binary16 type, such as float16_t or nnpool::float16");
  return cmsis_pool_floats<op>(params, input_dims, reinterpret_cast<const float16*>(input), filter_dims, output_dims,
                               reinterpret_cast<float16*>(output));
}

}  // namespace NNPOOL_FLAGS
}  // namespace detail

namespace cmsis_nn {
inline namespace NNPOOL_FLAGS {

template <class Params, class Sizes>
ArmStatus arm_avg_pool_f32(const void* /*context*/, const Params* params, const Sizes* input_dims, const float* input,
                           const Sizes* filter_dims, const Sizes* output_dims, float* output) noexcept {
  return detail::cmsis_pool_floats<Op::average>(params, input_dims, input, filter_dims, output_dims, output);
}

template <class Params, class Sizes>
ArmStatus arm_max_pool_f32(const void* /*context*/, const Params* params, const Sizes* input_dims, const float* input,
                           const Sizes* filter_dims, const Sizes* output_dims, float* output) noexcept {
  return detail::cmsis_pool_floats<Op::max>(params, input_dims, input, filter_dims, output_dims, output);
}

/// `Half` is the caller's own binary16 type.
template <class Params, class Sizes, class Half = float16>
ArmStatus arm_avg_pool_f16(const void* /*context*/, const Params* params, const Sizes* input_dims, const Half* input,
                           const Sizes* filter_dims, const Sizes* output_dims, Half* output) noexcept {
  return detail::cmsis_pool_halves<Op::average>(params, input_dims, input, filter_dims, output_dims, output);
}

template <class Params, class Sizes, class Half = float16>
ArmStatus arm_max_pool_f16(const void* /*context*/, const Params* params, const Sizes* input_dims, const Half* input,
                           const Sizes* filter_dims, const Sizes* output_dims, Half* output) noexcept {
  return detail::cmsis_pool_halves<Op::max>(params, input_dims, input, filter_dims, output_dims, output);
}

/// No core needs a buffer.
constexpr std::int32_t arm_avgpool_s8_get_buffer_size_dsp(int /*output_width*/, int /*channels*/) noexcept { return 0; }
constexpr std::int32_t arm_avgpool_s8_get_buffer_size_mve(int /*output_width*/, int /*channels*/) noexcept { return 0; }
constexpr std::int32_t arm_avgpool_s16_get_buffer_size_dsp(int /*output_width*/, int /*channels*/) noexcept {
  return 0;
}
constexpr std::int32_t arm_avgpool_s16_get_buffer_size_mve(int /*output_width*/, int /*channels*/) noexcept {
  return 0;
}

}  // namespace NNPOOL_FLAGS
}  // namespace cmsis_nn
}  // namespace nnpool
