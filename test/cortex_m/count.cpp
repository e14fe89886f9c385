// Prints the instructions that the CMSIS-NN calls take on the layers of small networks.
#include <algorithm>
#include <cstdint>
#include <limits>

#include "board.hpp"
#include "calls.hpp"
#include "draw.hpp"
#include "guarded_input.hpp"
#include "measure.hpp"

namespace {

struct Shape {
  std::int32_t height, width, channels, kernel_height, kernel_width, stride, padding;
};

template <class T>
bool count(const char* name, Call<T>* call, const Shape& s) {
  const auto outputs = [&](std::int32_t size, std::int32_t kernel) {
    return (size + 2 * s.padding - kernel) / s.stride + 1;
  };
  const Arguments a = {
      {{s.stride, s.stride}, {s.padding, s.padding}, {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()}},
      {1, s.height, s.width, s.channels},
      {0, s.kernel_height, s.kernel_width, 0},
      {0, outputs(s.height, s.kernel_height), outputs(s.width, s.kernel_width), 0}};
  T* const input = guarded_input<T>(Guard::before, a.input_elements());
  T* const output = guarded_input<T>(Guard::after, a.output_elements());
  Random random(1);
  std::generate_n(input, a.input_elements(), [&] { return static_cast<T>(random.bits()); });
  int status = 1;
  const Cost cost =
      measure([&] { status = call(nullptr, &a.params, &a.input, input, &a.filter, &a.output, output); }, 0);

  print(name);
  for (const std::int32_t value :
       {s.height, s.width, s.channels, s.kernel_height, s.kernel_width, s.stride, s.padding}) {
    print(" ");
    print(value);
  }
  print(": ");
  print(cost.instructions);
  print("\n");
  return status == 0;
}

}  // namespace

int run() {
  print("call, height, width, channels, window's height and width, stride, padding: instructions\n");
  const bool ran =
      count("average_s8", average_s8, {2, 4, 101, 2, 2, 2, 0}) &&
      count("average_s8", average_s8, {25, 5, 64, 25, 5, 1, 0}) &&
      count("average_s8", average_s8, {8, 8, 64, 8, 8, 1, 0}) &&
      count("average_s8", average_s8, {3, 3, 256, 3, 3, 1, 0}) &&
      count("average_s8", average_s8, {16, 16, 32, 3, 3, 1, 1}) && count("max_s8", max_s8, {32, 32, 16, 2, 2, 2, 0}) &&
      count("max_s8", max_s8, {32, 32, 32, 3, 3, 2, 1}) && count("max_s8", max_s8, {24, 24, 6, 2, 2, 2, 0}) &&
      count("average_s16", average_s16, {12, 20, 24, 2, 2, 2, 0}) &&
      count("max_s16", max_s16, {24, 10, 40, 2, 2, 2, 0});
  return ran ? 0 : 1;
}
