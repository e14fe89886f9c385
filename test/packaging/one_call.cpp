// A program that makes the one call which NNPOOL_CALL names, such as `row(row_max<float>())`, on a
// tensor of ones. tools/run-matrix reads its size.
#include <cstdint>
#include <nnpool/compat/cmsis_nn.hpp>
#include <nnpool/microkernels.hpp>

#ifndef NNPOOL_CALL
#define NNPOOL_CALL row(row_max<float>())
#endif

namespace nnpool {

constexpr int channels = 40;

/// Four pixels pool into one.
template <class T>
struct Tensors {
  T input[4 * channels];
  T output[channels] = {};

  Tensors() {
    for (T& cell : input) cell = static_cast<T>(1.0F);
  }
  bool is_pooled() const { return static_cast<float>(output[0]) == 1 && static_cast<float>(output[channels - 1]) == 1; }
};

template <class T, Op op, Layout layout>
bool global(GlobalKernel<T, op, layout> kernel) {
  Tensors<T> tensors;
  const auto params = GlobalParams<T, op, layout>::make(4);
  kernel(tensors.input, layout == Layout::channels_last ? channels : 4, tensors.output, channels, *params);
  return tensors.is_pooled();
}

template <class T, Op op>
bool row(RowKernel<T, op> kernel) {
  Tensors<T> tensors;
  const auto params = RowParams<T, op>::make(2, 2, Window({2}));
  kernel(tensors.input, std::size_t{2} * channels, channels, tensors.output, channels, channels, *params);
  return tensors.is_pooled();
}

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
bool cmsis(cmsis_nn::ArmStatus (*call)(const void*, const Params*, const Sizes*, const T*, const Sizes*, const Sizes*,
                                       T*)) {
  Tensors<T> tensors;
  const Params params = {{1, 1}, {0, 0}, {-100, 100}};
  const Sizes input = {1, 2, 2, channels};
  const Sizes output = {1, 1, 1, channels};
  return call(nullptr, &params, &input, tensors.input, &input, &output, tensors.output) == 0 && tensors.is_pooled();
}

bool make_call() { return NNPOOL_CALL; }

}  // namespace nnpool

int main() { return nnpool::make_call() ? 0 : 1; }
