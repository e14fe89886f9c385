// Keeps the cells of a heat map that are the greatest of their 3 x 3 neighbourhoods.
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <vector>

#include "check.hpp"

int main() {
  constexpr std::int64_t kClasses = 1, kHeight = 2, kWidth = 5;
  std::vector<float> heat{1, 9, 2, 1, 3, 0, 4, 2, 1, 5};

  nnpool::Descriptor layer(nnpool::Op::max, nnpool::Layout::channels_first, {1, kClasses, kHeight, kWidth});
  layer.window(nnpool::Window({3, 3}).padding({1, 1}));
  std::vector<float> greatest(heat.size());
  const nnpool::Status status = nnpool::pool(layer, heat.data(), greatest.data());
  for (std::size_t cell = 0; cell < heat.size(); ++cell) {
    if (heat[cell] != greatest[cell]) heat[cell] = 0;
  }

  return check(status, heat, {0, 9, 0, 0, 0, 0, 0, 0, 0, 5});
}
