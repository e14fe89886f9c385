// CMSIS-NN's integer pooling calls, with the results of its plain C path. On Cortex-M they run the lean kernels, and
// elsewhere kernels that plans run too. A program links only the types and operations that it calls.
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

#include "nnpool/detail/base/cmsis_layer.hpp"
#include "nnpool/detail/simd/select.hpp"
#include "nnpool/plan.hpp"

#ifdef NNPOOL_LEAN
#include "nnpool/detail/kernels/lean/layer.hpp"
#include "nnpool/detail/planning/check_cmsis_layer.hpp"
#endif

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

inline constexpr int cmsis_success = 0;
inline constexpr int cmsis_argument_error = -1;

inline namespace NNPOOL_FLAGS {

/// Does what pool() does, but names the core kernels of one operation alone. Returns false if it refuses.
template <Op op, class T>
bool pool_in_core(const Descriptor& descriptor, const T* input, T* output) noexcept {
  const KernelTable* table = core_table<T, (op == Op::max ? Operation::max : Operation::sum)>(best_isa());
  PreparedLayer layer{};
  Dims output_shape;
  if (table == nullptr || !prepare<Descriptors::plain>(descriptor.fields(), element_of<T>(), layer, output_shape))
    return false;
  if (is_empty(layer)) return true;
  const Problem& p = layer.problem;
  const Kernel& kernel = select_kernel(p, table);
  run_job(*table, kernel, p, {input, output, whole_box(p), nullptr, 0});
  return true;
}

#ifdef NNPOOL_LEAN

/// Pools the layer, or returns false if it refuses. Inlined, it would keep a second copy of the layer on the stack.
template <Op op, class T>
NNPOOL_OUTLINE bool try_cmsis_layer(const CmsisLayer& layer, const T* input, T* output) noexcept {
  if (!is_valid(layer, sizeof(T))) return false;
  constexpr lean::Pooling pooling = op == Op::max ? lean::Pooling::max : lean::Pooling::average;
  if (layer.channels != 0) lean::pool_layer<pooling>(layer, input, output);
  return true;
}

#else

template <Op op, class T>
bool try_cmsis_layer(const CmsisLayer& layer, const T* input, T* output) noexcept {
  const CmsisAxis &y = layer.y, &x = layer.x;
  Descriptor descriptor(op, Layout::channels_last, {layer.batch, y.input, x.input, layer.channels});
  descriptor
      .window(Window({y.kernel, x.kernel})
                  .stride({y.stride, x.stride})
                  .padding({y.padding, x.padding}, {})
                  .output_size({y.output, x.output}))
      .clamp(layer.activation_min, layer.activation_max)
      .convention(Convention::tflite);
  return pool_in_core<op>(descriptor, input, output);
}

#endif

template <Op op, class T>
cmsis_nn::ArmStatus cmsis_pool(const CmsisLayer& layer, const T* input, T* output) noexcept {
  const bool usable = layer.batch >= 1 && input != nullptr && output != nullptr && input != output;
  return cmsis_nn::ArmStatus(usable && try_cmsis_layer<op>(layer, input, output) ? cmsis_success
                                                                                 : cmsis_argument_error);
}

/// A caller's structs may have wider members than CMSIS-NN's. A size that does not fit becomes one that is refused.
constexpr std::int32_t cmsis_size(std::int64_t size) noexcept {
  return size == static_cast<std::int32_t>(size) ? static_cast<std::int32_t>(size) : -1;
}

/// Inlined, its temporaries would stay on the stack for the whole call.
template <class Params, class Sizes>
NNPOOL_OUTLINE CmsisLayer cmsis_layer_of(const Params& params, const Sizes& input_dims, const Sizes& filter_dims,
                                         const Sizes& output_dims) noexcept {
  return {cmsis_size(input_dims.n),
          cmsis_size(input_dims.c),
          {cmsis_size(input_dims.h), cmsis_size(output_dims.h), cmsis_size(filter_dims.h), cmsis_size(params.stride.h),
           cmsis_size(params.padding.h)},
          {cmsis_size(input_dims.w), cmsis_size(output_dims.w), cmsis_size(filter_dims.w), cmsis_size(params.stride.w),
           cmsis_size(params.padding.w)},
          params.activation.min,
          params.activation.max};
}

template <Op op, class T, class Params, class Sizes>
cmsis_nn::ArmStatus cmsis_pool(const Params* params, const Sizes* input_dims, const T* input, const Sizes* filter_dims,
                               const Sizes* output_dims, T* output) noexcept {
  if (params == nullptr || input_dims == nullptr || filter_dims == nullptr || output_dims == nullptr) {
    return cmsis_nn::ArmStatus(cmsis_argument_error);
  }
  return cmsis_pool<op>(cmsis_layer_of(*params, *input_dims, *filter_dims, *output_dims), input, output);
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
  const detail::CmsisLayer layer = {1,
                                    channels,
                                    {input_height, output_height, kernel_height, stride_height, padding_height},
                                    {input_width, output_width, kernel_width, stride_width, padding_width},
                                    activation_min,
                                    activation_max};
  return detail::cmsis_pool<Op::average, Int8>(layer, input, output);
}

constexpr std::int32_t arm_avgpool_s8_get_buffer_size(int /*output_width*/, int /*channels*/) noexcept { return 0; }
constexpr std::int32_t arm_avgpool_s16_get_buffer_size(int /*output_width*/, int /*channels*/) noexcept { return 0; }

}  // namespace NNPOOL_FLAGS
}  // namespace cmsis_nn
}  // namespace nnpool

#include "nnpool/compat/cmsis_nn_float.hpp"
