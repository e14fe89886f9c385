// The head of a keyword-spotting network on a bare Cortex-M: the mean of each channel over 25 by 5 cells.
#include <cstdint>
#include <nnpool/compat/cmsis_nn.hpp>

#include "board.hpp"

// A real program takes these from CMSIS-NN's arm_nn_types.h.
struct cmsis_nn_dims {
  std::int32_t n, h, w, c;
};
struct cmsis_nn_pool_params {
  struct {
    std::int32_t w, h;
  } stride, padding;
  struct {
    std::int32_t min, max;
  } activation;
};

int run() {
  constexpr int height = 25, width = 5, channels = 64;
  static std::int8_t features[height * width * channels], means[channels];

  // Channel c rises evenly from c - 94 to c + 30, so its mean is c - 32.
  for (int cell = 0; cell < height * width; ++cell) {
    for (int c = 0; c < channels; ++c) features[cell * channels + c] = static_cast<std::int8_t>(c - 94 + cell);
  }

  const cmsis_nn_pool_params params{{1, 1}, {0, 0}, {-128, 127}};
  const cmsis_nn_dims input{1, height, width, channels}, filter{1, height, width, 1}, output{1, 1, 1, channels};
  if (nnpool::cmsis_nn::arm_avgpool_s8(nullptr, &params, &input, features, &filter, &output, means) != 0) return 1;

  for (int c = 0; c < channels; ++c) {
    if (means[c] != c - 32) return 1;
  }
  print("the means run from ");
  print(means[0]);
  print(" to ");
  print(means[channels - 1]);
  print("\n");
  return 0;
}
