// A quantised AVERAGE_POOL_2D of a TFLite model, with SAME padding and a fused RELU6, giving TFLite's own bytes.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <nnpool/nnpool.hpp>

int main() {
  const std::array<std::int8_t, 9> input = {-1, -2, 90, -3, -4, 100, -60, -70, 7};
  std::array<std::int8_t, 4> output{};

  const nnpool::Quantization tensor{0.05F, -40};
  const auto stored = [&](float real) { return tensor.zero_point + std::lround(real / tensor.scale); };

  nnpool::Descriptor layer(nnpool::Op::average, nnpool::Layout::channels_last, {1, 3, 3, 1});
  layer.window(nnpool::Window({2, 2}).stride({2, 2}).auto_pad(nnpool::AutoPad::same_upper))
      .quantization(tensor, tensor)
      .convention(nnpool::Convention::tflite)
      .clamp(static_cast<double>(stored(0)), static_cast<double>(stored(6)));
  const nnpool::Status status = nnpool::pool(layer, input.data(), output.data());

  std::printf("%s: %d %d %d %d\n", status.message(), output[0], output[1], output[2], output[3]);
  // The means are -2.5, 95, -65 and 7. TFLite rounds the tie away from zero, and RELU6 keeps -40 to 80.
  return status && output == std::array<std::int8_t, 4>{-3, 80, -40, 7} ? 0 : 1;
}
