#include "calls.hpp"

#include <nnpool/compat/cmsis_nn.hpp>

// Plain code would give the same results, so only this shows that each core gets its own instructions.
#if defined(__ARM_FEATURE_MVE)
static_assert(nnpool::detail::lean::Cells<std::int8_t>::lanes == 16);
#elif defined(__ARM_FEATURE_DSP)
static_assert(nnpool::detail::lean::Cells<std::int8_t>::lanes == 4);
#endif

int average_s8(const void* context, const Params* params, const Sizes* input_dims, const std::int8_t* input,
               const Sizes* filter_dims, const Sizes* output_dims, std::int8_t* output) {
  return nnpool::cmsis_nn::arm_avgpool_s8(context, params, input_dims, input, filter_dims, output_dims, output);
}

int max_s8(const void* context, const Params* params, const Sizes* input_dims, const std::int8_t* input,
           const Sizes* filter_dims, const Sizes* output_dims, std::int8_t* output) {
  return nnpool::cmsis_nn::arm_max_pool_s8(context, params, input_dims, input, filter_dims, output_dims, output);
}

int average_s16(const void* context, const Params* params, const Sizes* input_dims, const std::int16_t* input,
                const Sizes* filter_dims, const Sizes* output_dims, std::int16_t* output) {
  return nnpool::cmsis_nn::arm_avgpool_s16(context, params, input_dims, input, filter_dims, output_dims, output);
}

int max_s16(const void* context, const Params* params, const Sizes* input_dims, const std::int16_t* input,
            const Sizes* filter_dims, const Sizes* output_dims, std::int16_t* output) {
  return nnpool::cmsis_nn::arm_max_pool_s16(context, params, input_dims, input, filter_dims, output_dims, output);
}
