// CMSIS-NN's integer pooling calls, with the results of its plain C path. They run the kernels that plans run, and a
// program links only the types and operations that it calls.
//
// Qualify each call, as in nnpool::cmsis_nn::arm_avgpool_s8. The calls are templates over the caller's own structs, so
// wherever arm_nnfunctions.h is included, an unqualified one binds to CMSIS-NN's function without a warning.
//
// Data is NHWC. The padding is that of the begin side, and the caller's output size implies the end. The input is
// never changed, and the context and the scratch buffer are never used. A bad argument, a window that holds no cell
// or an output at the input's address gives ARM_CMSIS_NN_ARG_ERROR, and nothing is written.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/plan.hpp"

namespace nnpool {
namespace cmsis_nn {

/// One of CMSIS-NN's status numbers. Converts to, and compares with, int and any enum.
class ArmStatus {
 public:
  NNPOOL_TAGGED constexpr explicit ArmStatus(int number) noexcept : number_(number) {}

  NNPOOL_TAGGED constexpr operator int() const noexcept { return number_; }
  template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
  NNPOOL_TAGGED constexpr operator Enum() const noexcept {
    return static_cast<Enum>(number_);
  }

 private:
  int number_;
};

inline namespace NNPOOL_FLAGS {

template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
constexpr bool operator==(ArmStatus status, Enum other) noexcept {
  return static_cast<int>(status) == static_cast<int>(other);
}
template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
constexpr bool operator==(Enum other, ArmStatus status) noexcept {
  return static_cast<int>(other) == static_cast<int>(status);
}
template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
constexpr bool operator!=(ArmStatus status, Enum other) noexcept {
  return !(status == other);
}
template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
constexpr bool operator!=(Enum other, ArmStatus status) noexcept {
  return !(other == status);
}

}  // namespace NNPOOL_FLAGS
}  // namespace cmsis_nn

namespace detail {

/// Pairs are height, then width.
struct CmsisLayer {
  Dims input_shape, kernel, stride, padding, output_size;
  std::int32_t activation_min, activation_max;
};

inline constexpr int cmsis_success = 0;
inline constexpr int cmsis_argument_error = -1;

inline namespace NNPOOL_FLAGS {

/// Does what pool() does for a dense layer, but names the kernels of one operation alone. Returns false if it refuses.
template <Operation operation, class T>
bool pool_with(const Descriptor& descriptor, const T* input, T* output) noexcept {
  const KernelTable* table = core_table<T, operation>(best_isa());
  PreparedLayer layer{};
  Dims output_shape;
  if (table == nullptr || !prepare(descriptor.fields(), element_of<T>(), Extent::layer, layer, output_shape))
    return false;
  const Problem& p = layer.problem;
  if (!is_empty(layer)) {
    const Kernel& kernel = select_kernel(p, table);
    run_job(*table, kernel, p, {input, output, whole_box(p), nullptr, 0});
  }
  return true;
}

template <Op op, class T>
cmsis_nn::ArmStatus cmsis_pool(const CmsisLayer& layer, const T* input, T* output) noexcept {
  Descriptor descriptor(op, Layout::channels_last, layer.input_shape);
  descriptor.window(Window(layer.kernel).stride(layer.stride).padding(layer.padding, {}).output_size(layer.output_size))
      .clamp(layer.activation_min, layer.activation_max)
      .convention(Convention::tflite);
  const bool usable = layer.input_shape[0] >= 1 && input != nullptr && output != nullptr && input != output;
  constexpr Operation operation = op == Op::max ? Operation::max : Operation::sum;
  return cmsis_nn::ArmStatus(usable && pool_with<operation>(descriptor, input, output) ? cmsis_success
                                                                                       : cmsis_argument_error);
}

template <Op op, class T, class Params, class Sizes>
cmsis_nn::ArmStatus cmsis_pool(const Params* params, const Sizes* input_dims, const T* input, const Sizes* filter_dims,
                               const Sizes* output_dims, T* output) noexcept {
  if (params == nullptr || input_dims == nullptr || filter_dims == nullptr || output_dims == nullptr) {
    return cmsis_nn::ArmStatus(cmsis_argument_error);
  }
  const CmsisLayer layer = {{input_dims->n, input_dims->h, input_dims->w, input_dims->c},
                            {filter_dims->h, filter_dims->w},
                            {params->stride.h, params->stride.w},
                            {params->padding.h, params->padding.w},
                            {output_dims->h, output_dims->w},
                            params->activation.min,
                            params->activation.max};
  return cmsis_pool<op>(layer, input, output);
}

}  // namespace NNPOOL_FLAGS
}  // namespace detail

namespace cmsis_nn {
inline namespace NNPOOL_FLAGS {

template <class Params, class Sizes>
ArmStatus arm_avgpool_s8(const void* /*context*/, const Params* params, const Sizes* input_dims,
                         const std::int8_t* input, const Sizes* filter_dims, const Sizes* output_dims,
                         std::int8_t* output) noexcept {
  return detail::cmsis_pool<Op::average>(params, input_dims, input, filter_dims, output_dims, output);
}

template <class Params, class Sizes>
ArmStatus arm_avgpool_s16(const void* /*context*/, const Params* params, const Sizes* input_dims,
                          const std::int16_t* input, const Sizes* filter_dims, const Sizes* output_dims,
                          std::int16_t* output) noexcept {
  return detail::cmsis_pool<Op::average>(params, input_dims, input, filter_dims, output_dims, output);
}

template <class Params, class Sizes>
ArmStatus arm_max_pool_s8(const void* /*context*/, const Params* params, const Sizes* input_dims,
                          const std::int8_t* input, const Sizes* filter_dims, const Sizes* output_dims,
                          std::int8_t* output) noexcept {
  return detail::cmsis_pool<Op::max>(params, input_dims, input, filter_dims, output_dims, output);
}

template <class Params, class Sizes>
ArmStatus arm_max_pool_s16(const void* /*context*/, const Params* params, const Sizes* input_dims,
                           const std::int16_t* input, const Sizes* filter_dims, const Sizes* output_dims,
                           std::int16_t* output) noexcept {
  return detail::cmsis_pool<Op::max>(params, input_dims, input, filter_dims, output_dims, output);
}

/// The form of 2019, for one image. It is a template only so that a file which never calls it compiles no kernel.
template <class Int8 = std::int8_t>
ArmStatus arm_avgpool_s8(int input_height, int input_width, int output_height, int output_width, int stride_height,
                         int stride_width, int kernel_height, int kernel_width, int padding_height, int padding_width,
                         int activation_min, int activation_max, int channels, const std::int8_t* input,
                         std::int16_t* /*scratch*/, std::int8_t* output) noexcept {
  const detail::CmsisLayer layer = {{1, input_height, input_width, channels},
                                    {kernel_height, kernel_width},
                                    {stride_height, stride_width},
                                    {padding_height, padding_width},
                                    {output_height, output_width},
                                    activation_min,
                                    activation_max};
  return detail::cmsis_pool<Op::average, Int8>(layer, input, output);
}

constexpr std::int32_t arm_avgpool_s8_get_buffer_size(int /*output_width*/, int /*channels*/) noexcept { return 0; }
constexpr std::int32_t arm_avgpool_s16_get_buffer_size(int /*output_width*/, int /*channels*/) noexcept { return 0; }

}  // namespace NNPOOL_FLAGS
}  // namespace cmsis_nn
}  // namespace nnpool
