// A call written for CMSIS-NN, running on nnpool.
#include <array>
#include <cstdint>
#include <nnpool/compat/cmsis_nn.hpp>

// A real program takes these from CMSIS-NN's arm_nn_types.h.
enum arm_cmsis_nn_status { ARM_CMSIS_NN_SUCCESS = 0, ARM_CMSIS_NN_ARG_ERROR = -1 };
struct cmsis_nn_context {
  void* buf;
  std::int32_t size;
};
struct cmsis_nn_dims {
  std::int32_t n, h, w, c;
};
struct cmsis_nn_tile {
  std::int32_t w, h;
};
struct cmsis_nn_activation {
  std::int32_t min, max;
};
struct cmsis_nn_pool_params {
  cmsis_nn_tile stride, padding;
  cmsis_nn_activation activation;
};

// arm_nnfunctions.h declares this. An unqualified call would bind to it, and this program would then fail to link.
extern "C" arm_cmsis_nn_status arm_avgpool_s8(const cmsis_nn_context*, const cmsis_nn_pool_params*,
                                              const cmsis_nn_dims*, const std::int8_t*, const cmsis_nn_dims*,
                                              const cmsis_nn_dims*, std::int8_t*);

int main() {
  const std::array<std::int8_t, 8> input = {1, 2, -1, -2, 2, 1, -3, -4};
  std::array<std::int8_t, 2> output{};

  const cmsis_nn_context context{nullptr, 0};  // no scratch buffer is ever needed
  const cmsis_nn_pool_params params{{2, 2}, {0, 0}, {-128, 127}};
  const cmsis_nn_dims input_dims{1, 2, 4, 1}, filter_dims{1, 2, 2, 1}, output_dims{1, 1, 2, 1};
  const arm_cmsis_nn_status status = nnpool::cmsis_nn::arm_avgpool_s8(&context, &params, &input_dims, input.data(),
                                                                      &filter_dims, &output_dims, output.data());

  // The means are 1.5 and -2.5, and CMSIS-NN rounds ties away from zero.
  return status == ARM_CMSIS_NN_SUCCESS && output == std::array<std::int8_t, 2>{2, -3} ? 0 : 1;
}
