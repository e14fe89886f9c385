// The four CMSIS-NN calls, compiled apart so that the compiler knows nothing of their arguments.
#pragma once

#include <cstdint>

struct Sizes {
  std::int32_t n, h, w, c;
};

struct Params {
  struct {
    std::int32_t w, h;
  } stride, padding;
  struct {
    std::int32_t min, max;
  } activation;
};

template <class T>
using Call = int(const void* context, const Params*, const Sizes* input_dims, const T* input, const Sizes* filter_dims,
                 const Sizes* output_dims, T* output);

extern "C" Call<std::int8_t> average_s8, max_s8;
extern "C" Call<std::int16_t> average_s16, max_s16;

/// All the arguments of a call but its tensors.
struct Arguments {
  Params params;
  Sizes input, filter, output;

  /// These two are for arguments that are valid.
  std::uint32_t input_elements() const { return static_cast<std::uint32_t>(input.n * input.h * input.w * input.c); }
  std::uint32_t output_elements() const { return static_cast<std::uint32_t>(input.n * output.h * output.w * input.c); }
};
